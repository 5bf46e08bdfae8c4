-- KEYS: session, ready, fences, recent, then a mark for each item.
-- ARGV: id, contact, now, the lease's end or '' for no claim, then a mark's lifetime in ms and a body for each item.
-- Returns nothing if all were duplicates; else the inbox's end, followed by take's reply if it was claimed.
local fences, recent = KEYS[3], KEYS[4]
local contact, now, lease_end = ARGV[2], ARGV[3], ARGV[4]

local s = redis.call('HMGET', session, 'inbox_first', 'inbox_end', 'leased')
local last, fields = tonumber(s[2] or 0), {}
for i = 5, #KEYS do
  if redis.call('SET', KEYS[i], '1', 'NX', 'PX', ARGV[2 * i - 5]) then
    fields[#fields + 1] = 'inbox:' .. last
    fields[#fields + 1] = ARGV[2 * i - 4]
    last = last + 1
  end
end
if #fields == 0 then
  return {}
end
redis.call('HSET', session, 'contact', contact, 'last_message', now, 'inbox_first', s[1] or '0', 'inbox_end', last, unpack(fields))
redis.call('ZADD', recent, now, id)

local reply = {}
if s[3] ~= '1' then
  if lease_end == '' then
    redis.call('ZADD', ready, 'LT', now, id)
  else
    reply = take(fences, lease_end)
  end
end
table.insert(reply, 1, tostring(last))
return reply
