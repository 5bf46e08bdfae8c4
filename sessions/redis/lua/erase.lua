-- KEYS: session, then every queue and list that it may be on.
-- ARGV: id.
for i = 2, #KEYS do
  redis.call('ZREM', KEYS[i], id)
end
return redis.call('UNLINK', session)
