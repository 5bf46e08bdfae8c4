package shopapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs/examples/shopapi"
)

func TestAnInvoiceIsASamplePDFForThatCustomer(t *testing.T) {
	response := httptest.NewRecorder()
	shopapi.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/customers/a%29b/invoices/latest", nil))
	pdf := response.Body.String()

	assert.Equal(t, "application/pdf", http.DetectContentType([]byte(pdf)))
	assert.Contains(t, response.Header().Get("Content-Disposition"), "sample-invoice-")
	assert.Contains(t, pdf, fmt.Sprintf("<%x>", "Customer: a)b"))
	assert.Contains(t, pdf, fmt.Sprintf("startxref\n%d\n", strings.Index(pdf, "xref")))
	for object := 1; object <= 5; object++ {
		assert.Contains(t, pdf, fmt.Sprintf("%010d 00000 n", strings.Index(pdf, fmt.Sprint(object, " 0 obj"))))
	}
}

func TestABookingIsMadeOnceForEachKey(t *testing.T) {
	shop := shopapi.Handler()
	book := func(key, day string) *httptest.ResponseRecorder {
		request := httptest.NewRequest(http.MethodPost, "/bookings", strings.NewReader(`{"customer":"1","problem":"brakes","day":"`+day+`"}`))
		request.Header.Set("Idempotency-Key", key)
		response := httptest.NewRecorder()
		shop.ServeHTTP(response, request)
		return response
	}
	day := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)

	first := book("a", day)

	require.Equal(t, http.StatusCreated, first.Code)
	assert.Equal(t, first.Body.String(), book("a", day).Body.String())
	assert.NotEqual(t, first.Body.String(), book("b", day).Body.String())
	assert.Equal(t, http.StatusBadRequest, book("", day).Code)
	assert.Equal(t, http.StatusUnprocessableEntity, book("c", "Friday").Code)
	assert.Equal(t, http.StatusUnprocessableEntity, book("c", "2001-01-01").Code)
}
