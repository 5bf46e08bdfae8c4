-- KEYS: session, ready, recent, then a mark for each item.
-- ARGV: id, contact, now, the lease's end or '' for no claim, aside (0 or 1),
--       then a mark's lifetime in ms and a body for each item, then further fields to set and their values.
-- Returns nothing if all were duplicates; else the inbox's end, followed by what take.lua returns if it was claimed.
local recent = KEYS[3]
local contact, now, lease_end, aside = ARGV[2], ARGV[3], ARGV[4], ARGV[5] == '1'

local s = redis.call('HMGET', session, 'inbox_first', 'inbox_end', 'leased', 'fence', 'contact', 'state')
local first, last = s[1] or '0', tonumber(s[2] or 0)
local fields = {'inbox_end', '', 'last_message', now}
local function add(field, value)
  fields[#fields + 1] = field
  fields[#fields + 1] = value
end

for i = 4, #KEYS do
  if redis.call('SET', KEYS[i], '1', 'NX', 'PX', ARGV[2 * i - 2]) then
    add('inbox:' .. text(last), ARGV[2 * i - 1])
    last = last + 1
  end
end
if #fields == 4 then
  return {}
end
fields[2] = text(last)
for i = 2 * #KEYS, #ARGV, 2 do
  add(ARGV[i], ARGV[i + 1])
end
if not s[1] then
  add('inbox_first', first)
end
if aside and s[5] then
  contact = s[5]
elseif contact ~= s[5] then
  add('contact', contact)
end
local free = s[3] ~= '1'
local fence = free and lease_end ~= '' and next_fence(s[4])
if fence then
  add('leased', '1')
  add('fence', fence)
  add('changes', '0')
end
set(fields, 1)
redis.call('ZADD', recent, now, id)

if fence then
  redis.call('ZADD', ready, lease_end, id)
  return with_inbox({fields[2], fence, '0', contact, s[6] or '', now}, first, fields[2])
elseif free then
  redis.call('ZADD', ready, 'LT', now, id)
end
return {fields[2]}
