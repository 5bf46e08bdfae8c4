-- KEYS: session, ready, recent.
-- ARGV: id.
redis.call('ZREM', ready, id)
redis.call('ZREM', KEYS[3], id)
return redis.call('UNLINK', session)
