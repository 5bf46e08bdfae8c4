-- KEYS: session, ready, recent, then a mark for each item.
-- ARGV: id, contact, now, the lease's end or '' for no claim, aside (0 or 1),
--       then a mark's lifetime in ms and a body for each item, then further fields to set and their values.
-- Returns nothing if all were duplicates; else the inbox's end, followed by take's reply if it was claimed.
local recent = KEYS[3]
local contact, now, lease_end, aside = ARGV[2], ARGV[3], ARGV[4], ARGV[5] == '1'

local s = redis.call('HMGET', session, 'inbox_first', 'inbox_end', 'leased')
local last, fields = tonumber(s[2] or 0), {'inbox_end', '', 'inbox_first', s[1] or '0', 'last_message', now}
for i = 4, #KEYS do
  if redis.call('SET', KEYS[i], '1', 'NX', 'PX', ARGV[2 * i - 2]) then
    fields[#fields + 1] = 'inbox:' .. last
    fields[#fields + 1] = ARGV[2 * i - 1]
    last = last + 1
  end
end
if #fields == 6 then
  return {}
end
for i = 2 * #KEYS, #ARGV do
  fields[#fields + 1] = ARGV[i]
end
if not (aside and s[2]) then
  fields[#fields + 1] = 'contact'
  fields[#fields + 1] = contact
end
fields[2] = tostring(last)
set(fields, 1)
redis.call('ZADD', recent, now, id)

local reply = {}
if s[3] ~= '1' then
  if lease_end == '' then
    redis.call('ZADD', ready, 'LT', now, id)
  else
    reply = take(lease_end)
  end
end
table.insert(reply, 1, fields[2])
return reply
