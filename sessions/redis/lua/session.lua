-- What every script starts with. KEYS[1] is a session, KEYS[2] its ready queue, and ARGV[1] its ID.
-- Times and fences stay strings, because Lua prints only 14 digits of a number.
local session, ready, id = KEYS[1], KEYS[2], ARGV[1]

-- text spells a whole number. Lua's own way goes through floating point, and is several times slower.
local function text(number)
  return string.format('%d', number)
end

-- with_inbox appends the inbox's bounds, which are texts, and its first page to a reply.
local function with_inbox(reply, first, last)
  reply[#reply + 1] = first
  reply[#reply + 1] = last
  for seq = tonumber(first), math.min(last, first + inbox_page) - 1 do
    reply[#reply + 1] = redis.call('HGET', session, 'inbox:' .. text(seq))
  end
  return reply
end

-- next_fence is at least the server's time, so none is handed out twice after an erasure or after writes were lost.
local function next_fence(fence)
  local time = redis.call('TIME')
  return text(math.max(time[1] * 1e6 + time[2], (fence or 0) + 1))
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
