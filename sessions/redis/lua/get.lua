-- KEYS: session.
-- Returns nothing if there is none; else contact, state, flag, last message, inbox.
local s = redis.call('HMGET', session, 'contact', 'state', 'flag', 'last_message', 'inbox_first', 'inbox_end')
if not s[1] then
  return {}
end
return with_inbox({s[1], s[2] or '', s[3] or '', s[4]}, s[5], s[6])
