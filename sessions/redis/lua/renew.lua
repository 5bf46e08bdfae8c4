-- KEYS: session, ready.
-- ARGV: id, fence, the lease's new end.
-- Returns 1 if the lease is held.
local s = redis.call('HMGET', session, 'fence', 'leased')
if s[1] ~= ARGV[2] or s[2] ~= '1' then
  return 0
end
redis.call('ZADD', ready, ARGV[3], id)
return 1
