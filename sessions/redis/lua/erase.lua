-- KEYS: session, then every queue and list that it may be on.
-- ARGV: id, the fence under which those were read.
-- Returns 0 if someone has taken the session since.
local fence = redis.call('HGET', session, 'fence')
if fence and fence ~= ARGV[2] then
  return 0
end
for i = 2, #KEYS do
  redis.call('ZREM', KEYS[i], id)
end
redis.call('UNLINK', session)
return 1
