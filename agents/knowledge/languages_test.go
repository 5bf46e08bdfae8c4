package knowledge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachLanguageIsSearchedByItsWordsInAnyForm(t *testing.T) {
	for _, c := range []struct {
		language, text string
		titles         map[string]string // by query
	}{
		{
			"English",
			"# Repairs\nWe repair brakes and gears in the workshop, and most jobs are ready on the same day.\n" +
				"# Deliveries\nWe deliver every order to your home within three working days, with nothing more to pay.\n",
			map[string]string{"Who is repairing my brake?": "Repairs", "delivered orders": "Deliveries"},
		},
		{
			"Spanish",
			"# Reparaciones\nEn el taller reparamos los frenos y las ruedas de las bicicletas eléctricas en el mismo día.\n" +
				"# Envíos\nLos pedidos llegan a su casa en tres días, y la garantía cubre todos los daños del transporte.\n",
			map[string]string{"¿Hacen una reparación?": "Reparaciones", "bici electrica": "Reparaciones", "GARANTIAS": "Envíos", "envio": "Envíos"},
		},
		{
			"German",
			"# Werkstatt\nWir prüfen die Bremsen und wechseln die Schläuche, und die meisten Fahrräder sind am selben Tag fertig.\n" +
				"# Lieferung\nJede Bestellung kommt innerhalb von drei Tagen zu Ihnen, auch wenn sie sehr groß und schwer ist.\n",
			map[string]string{"Mein Fahrrad": "Werkstatt", "Schlaeuche": "Werkstatt", "Bremse prufen": "Werkstatt", "Bestellungen": "Lieferung", "gross": "Lieferung"},
		},
		{
			"Mandarin",
			"# 维修\n我们的车间可以更换刹车片和轮胎，大多数当天完成。\n# 配送\n订单在三个工作日内免费送到您家，包括Volt电动车。\n",
			map[string]string{"换刹车多少钱？": "维修", "我的订单什么时候到": "配送", "ＶＯＬＴ": "配送"},
		},
		{
			"Arabic",
			"# الصيانة\nنقوم بإصلاح الفرامل وتغيير الإطارات في الورشة، ومعظم الأعمال تنتهي في اليوم نفسه.\n" +
				"# التوصيل\nتصل الطلبات إلى المنزل خلال ثلاثة أيام عمل، والضمان يغطي كل أضرار النقل.\n",
			map[string]string{"كم سعر اصلاح فرامل؟": "الصيانة", "اطارات": "الصيانة", "صِيَانَة": "الصيانة", "أين طلبي": "التوصيل", "ضمان": "التوصيل"},
		},
	} {
		t.Run(c.language, func(t *testing.T) {
			index := load(t, folder(t, map[string]string{"a.md": c.text}))

			for query, title := range c.titles {
				if found := find(t, index, query); assert.NotEmpty(t, found, query) {
					assert.Equal(t, title, strings.Split(found[0], "|")[1], query)
				}
			}
			actions, err := index.Actions(t.Context())
			require.NoError(t, err)
			require.Len(t, actions, 1, "with no table there is no lookup")
			assert.Contains(t, actions[0].Description, "The files are in "+c.language+":")
		})
	}
}
