-- KEYS: session, ready, then the lists that it was on a moment ago.
-- ARGV: id.
-- Returns nothing if there is none; else its due time or '', then each field and its value.
-- A list's value is the session's place in it, or '' if it is not among the keys. A blob's is ''.
local fields = redis.call('HKEYS', session)
if #fields == 0 then
  return {}
end
local places = {}
for i = 3, #KEYS do
  places[list_field(KEYS[i])] = redis.call('ZSCORE', KEYS[i], id)
end
local reply = {redis.call('ZSCORE', ready, id) or ''}
for _, field in ipairs(fields) do
  local kind = string.sub(field, 1, 5)
  reply[#reply + 1] = field
  reply[#reply + 1] = places[field] or (kind == 'blob:' or kind == 'list:') and '' or redis.call('HGET', session, field)
end
return reply
