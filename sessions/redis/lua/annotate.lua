-- KEYS: session.
-- ARGV: the line's field, its notes' field, the note with its line break.
if redis.call('HEXISTS', session, ARGV[1]) == 0 then
  return 0
end
local notes = redis.call('HGET', session, ARGV[2]) or ''
if string.find('\n' .. notes, '\n' .. ARGV[3], 1, true) then
  return 0
end
return redis.call('HSET', session, ARGV[2], notes .. ARGV[3])
