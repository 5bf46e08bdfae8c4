-- KEYS: session.
-- Returns nothing if there is none; else contact, state, last message, inbox.
local s = redis.call('HMGET', session, 'contact', 'state', 'last_message', 'inbox_first', 'inbox_end')
if not s[1] then
  return {}
end
return with_inbox({s[1], s[2] or '', s[3]}, s[4], s[5])
