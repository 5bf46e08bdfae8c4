-- KEYS: session, ready, then the lists to leave and the lists to join.
-- ARGV: id, fence, the change's number, the lease's new end or '', the inbox's end as known, only if quiet (0 or 1),
--       release (0 or 1), due or '', items to consume, how many lists to leave, then the fields to set and their values.
-- Returns nothing if the lease is lost; else applied, released, and the inbox unless it was released.
local fence, number, lease_end, known_end = ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local only_if_quiet, release, due, consume = ARGV[6] == '1', ARGV[7] == '1', ARGV[8], ARGV[9]

local s = redis.call('HMGET', session, 'fence', 'changes', 'leased', 'inbox_first', 'inbox_end', 'last_message')
-- A holder who knows of more messages than there are has outlived a failover that lost some.
if s[1] ~= fence or tonumber(known_end) > tonumber(s[5]) then
  return {}
end
local repeated, leased, first, last = tonumber(number) <= tonumber(s[2]), s[3] == '1', s[4], s[5]
if not leased then
  return repeated and {'1', '1'} or {}
end

local quiet = last == known_end
local applies = not repeated and (quiet or not only_if_quiet)
local released = applies and release and quiet
if applies then
  local rest = math.min(first + consume, last)
  for seq = tonumber(first), rest - 1 do
    redis.call('HDEL', session, 'inbox:' .. text(seq))
  end
  first = text(rest)
  local joins = 3 + ARGV[10]
  for i = 3, #KEYS do
    if i < joins then
      redis.call('ZREM', KEYS[i], id)
      redis.call('HDEL', session, list_field(KEYS[i]))
    elseif redis.call('ZADD', KEYS[i], s[6], id) == 1 then
      redis.call('HSET', session, list_field(KEYS[i]), '')
    end
  end
  redis.call('HSET', session, 'changes', number, 'leased', released and '0' or '1', 'inbox_first', first, unpack(ARGV, 11, math.min(#ARGV, 1000)))
  set(ARGV, 1001)
end

if not released then
  if lease_end ~= '' then
    redis.call('ZADD', ready, lease_end, id)
  end
  return with_inbox({(applies or repeated) and '1' or '0', '0'}, first, last)
elseif due == '' then
  redis.call('ZREM', ready, id)
else
  redis.call('ZADD', ready, due, id)
end
return {'1', '1'}
