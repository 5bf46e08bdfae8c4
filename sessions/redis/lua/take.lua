-- KEYS: session, ready.
-- ARGV: id, the lease's end, and the time by which it must be due or '' to seize it.
-- Returns take's reply, or nothing if the session is gone or not due.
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
return take(ARGV[2])
