-- What every script starts with. KEYS[1] is a session, KEYS[2] its ready queue, and ARGV[1] its ID.
-- Times and fences stay strings, because Lua prints only 14 digits of a number.
local session, ready, id = KEYS[1], KEYS[2], ARGV[1]

-- with_inbox appends the inbox's bounds and its first page to a reply.
local function with_inbox(reply, first, last)
  reply[#reply + 1] = tostring(first)
  reply[#reply + 1] = tostring(last)
  for seq = tonumber(first), math.min(last, first + inbox_page) - 1 do
    reply[#reply + 1] = redis.call('HGET', session, 'inbox:' .. seq)
  end
  return reply
end

-- take leases the session, and returns: fence, abandoned, contact, state, last message, inbox.
-- A fence is at least the server's time, so none is handed out twice after an erasure or after writes were lost.
local function take(lease_end)
  local s = redis.call('HMGET', session, 'leased', 'contact', 'state', 'last_message', 'inbox_first', 'inbox_end', 'fence')
  local time = redis.call('TIME')
  local fence = string.format('%d', math.max(time[1] * 1e6 + time[2], (s[7] or 0) + 1))
  redis.call('HSET', session, 'leased', '1', 'fence', fence, 'changes', '0')
  redis.call('ZADD', ready, lease_end, id)
  return with_inbox({fence, s[1] or '0', s[2], s[3] or '', s[4]}, s[5], s[6])
end

-- set writes the fields and values in a list from an index on, in runs, since unpack has a limit.
local function set(list, from)
  for i = from, #list, 1000 do
    redis.call('HSET', session, unpack(list, i, math.min(i + 999, #list)))
  end
end

-- list_field is the field by which a session knows that it is on a list: the list's key without its shard.
local function list_field(key)
  return (string.match(key, '}:(.*)'))
end
