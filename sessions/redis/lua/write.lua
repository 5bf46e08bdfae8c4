-- KEYS: for each document, its kind's names and bodies.
-- ARGV: for each document, its name, its version, whether to delete it (0 or 1), and its body.
-- Returns 0 on a conflict.
local function document(i)
  return KEYS[2 * i - 1], KEYS[2 * i], ARGV[4 * i - 3], ARGV[4 * i - 2], ARGV[4 * i - 1] == '1', ARGV[4 * i]
end

for i = 1, #KEYS / 2 do
  local _, bodies, name, version, delete, body = document(i)
  local stored = redis.call('HGET', bodies, 'version:' .. name)
  if version ~= '0' and tonumber(version) ~= (stored or 0) + 1 then
    local repeated = delete and not stored or not delete and version == stored and body == redis.call('HGET', bodies, 'body:' .. name)
    if not repeated then
      return 0
    end
  end
end

for i = 1, #KEYS / 2 do
  local names, bodies, name, version, delete, body = document(i)
  if delete then
    redis.call('ZREM', names, name)
    redis.call('HDEL', bodies, 'version:' .. name, 'body:' .. name)
  else
    if version == '0' then
      version = redis.call('HINCRBY', bodies, 'version:' .. name, 1)
    end
    redis.call('ZADD', names, 0, name)
    redis.call('HSET', bodies, 'version:' .. name, version, 'body:' .. name, body)
  end
end
return 1
