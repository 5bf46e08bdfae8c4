-- KEYS: session, ready.
-- ARGV: id, the lease's end, and the time by which it must be due or '' to seize it.
-- Returns fence, abandoned, contact, state, last message and inbox, or nothing if the session is gone or not due.
if redis.call('EXISTS', session) == 0 then
  redis.call('ZREM', ready, id)
  return {}
end
if ARGV[3] ~= '' then
  local due = redis.call('ZSCORE', ready, id)
  if not due or tonumber(due) > tonumber(ARGV[3]) then
    return {}
  end
end
local s = redis.call('HMGET', session, 'leased', 'contact', 'state', 'last_message', 'inbox_first', 'inbox_end', 'fence')
local fence = next_fence(s[7])
redis.call('HSET', session, 'leased', '1', 'fence', fence, 'changes', '0')
redis.call('ZADD', ready, ARGV[2], id)
return with_inbox({fence, s[1] or '0', s[2], s[3] or '', s[4]}, s[5], s[6])
