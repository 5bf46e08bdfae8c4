const team = document.getElementById("team");
team.addEventListener("change", () => team.form.requestSubmit());

// Excel reads a CSV by the customs of its owner's region.
if ((1.5).toLocaleString().includes(",")) document.getElementById("csv").search += "&decimal=comma";
