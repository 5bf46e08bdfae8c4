package configs

// Tool is something that agents can call.
type Tool struct{}

func (*loader) checkTools(*Config) {}
