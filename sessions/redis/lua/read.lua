-- KEYS: a kind's names and bodies.
-- ARGV: what ZRANGE takes after its key.
-- Returns each document's name, version and body.
local reply = {}
for _, name in ipairs(redis.call('ZRANGE', KEYS[1], unpack(ARGV))) do
  local d = redis.call('HMGET', KEYS[2], 'version:' .. name, 'body:' .. name)
  reply[#reply + 1] = name
  reply[#reply + 1] = d[1]
  reply[#reply + 1] = d[2]
end
return reply
