-- KEYS: the named lease.
-- ARGV: holder, now, the lease's end, the key's lifetime in ms.
-- Returns 0 if another holder has it.
local h = redis.call('HMGET', KEYS[1], 'holder', 'end')
if h[1] and h[1] ~= ARGV[1] and tonumber(h[2]) > tonumber(ARGV[2]) then
  return 0
end
redis.call('HSET', KEYS[1], 'holder', ARGV[1], 'end', ARGV[2] == ARGV[3] and '0' or ARGV[3])
return redis.call('PEXPIRE', KEYS[1], ARGV[4])
