package configs

// WhatsAppCloud is the settings of a channel of type whatsapp_cloud.
type WhatsAppCloud struct{}

func (*loader) checkWhatsAppCloud(*Config, *node, *WhatsAppCloud) {}
