// Package shopapi plays the example shop's own system, for the example's tools. All its data is made up, and it keeps nothing on disk.
package shopapi

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// URL stands for this API in a configuration. No real host can have its name.
const URL = "http://sample-shop.invalid"

const (
	maxBookingBytes = 4 << 10
	keptBookings    = 1000
)

type booking struct {
	Reference string `json:"reference"`
	Customer  string `json:"customer"`
	Day       string `json:"day"`
	Problem   string `json:"problem"`
	Note      string `json:"note"`
}

type workshop struct {
	bookings *lru.Cache[string, booking] // by Idempotency-Key
	count    atomic.Int64
}

// Handler serves GET /customers/{id}/invoices/latest and POST /bookings.
func Handler() http.Handler {
	bookings, _ := lru.New[string, booking](keptBookings) // fails only for a size below 1
	mux := http.NewServeMux()
	mux.HandleFunc("GET /customers/{id}/invoices/latest", latestInvoice)
	mux.HandleFunc("POST /bookings", (&workshop{bookings: bookings}).book)
	return mux
}

// latestInvoice has the same sample purchase for everybody, under a number that follows from their ID.
func latestInvoice(w http.ResponseWriter, r *http.Request) {
	customer := r.PathValue("id")
	number := fmt.Sprintf("%05d", crc32.ChecksumIEEE([]byte(customer))%100_000)
	w.Header().Set("Content-Type", "application/pdf")
	w.Header().Set("Content-Disposition", `attachment; filename="sample-invoice-`+number+`.pdf"`)
	fmt.Fprint(w, page(
		"Bike shop: SAMPLE invoice "+number,
		"",
		"Date: "+time.Now().Format(time.DateOnly),
		fmt.Sprintf("Customer: %.40s", customer),
		"",
		"Sample service            EUR 45.00",
		"Sample part               EUR 12.00",
		"Total                     EUR 57.00",
		"",
		"Made up for Switchboard's example. Nothing is owed.",
	))
}

func (s *workshop) book(w http.ResponseWriter, r *http.Request) {
	var asked booking
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBookingBytes)).Decode(&asked)
	day, dayErr := time.Parse(time.DateOnly, asked.Day)
	key := r.Header.Get("Idempotency-Key")
	switch {
	case key == "":
		http.Error(w, "send an Idempotency-Key header", http.StatusBadRequest)
	case err != nil || asked.Customer == "" || asked.Problem == "":
		http.Error(w, "send a JSON object with customer, day and problem", http.StatusBadRequest)
	case dayErr != nil || time.Since(day) > 48*time.Hour: // the day is still today somewhere until then
		http.Error(w, "day must be a date such as 2030-05-17, and not in the past", http.StatusUnprocessableEntity)
	default:
		asked.Reference, asked.Note = fmt.Sprintf("SAMPLE-%d", s.count.Add(1)), "A sample booking: no workshop expects this visit."
		if first, repeated, _ := s.bookings.PeekOrAdd(key, asked); repeated {
			asked = first
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_ = json.NewEncoder(w).Encode(asked) // the caller has gone
	}
}
