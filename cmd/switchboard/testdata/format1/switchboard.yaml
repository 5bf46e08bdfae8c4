listen: 127.0.0.1:0
redis: ${REDIS_URL:-}
providers:
  openai: {base_url: "${OPENAI_BASE_URL}", api_key: "${OPENAI_API_KEY}"}
tools:
  invoice: {type: http, description: Fetches the invoice, url: "${SHOP_API_URL}/customers/{customer.id}/invoices/latest", risk: read}
  refund: {type: http, description: Refunds the invoice, url: "${SHOP_API_URL}/customers/{customer.id}/invoices/latest", risk: critical}
agents:
  sales: {name: Sales, purpose: selling, model: openai/small}
  admin: {name: Admin, purpose: invoices, model: openai/small, tools: [invoice, refund]}
teams:
  shop: {members: [sales, admin]}
channels:
  telegram: {type: telegram, team: shop, token: "${TELEGRAM_BOT_TOKEN}", api_url: "${TELEGRAM_API_URL}"}
