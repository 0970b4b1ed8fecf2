import { createHash } from 'node:crypto';
import { SLOT_LEASE_MS } from '@spillway/contracts';
import { EPSILON, PACING_SLACK_MS, SLIDING_CELLS } from '@spillway/engine';

/**
 * Runs one batch of requests atomically, on the server's clock. It mirrors the engine's algorithms,
 * and one test suite holds both to the same answers. `codec.ts` has the layout of its arguments.
 *
 * State is a string of doubles, read with one MGET and written with its expiry in one SET. A time
 * that lies in the future means that the server's clock stepped back; it is taken as now, so that
 * nobody waits for the clock to catch up.
 */
export const SCRIPT = `
local EPSILON, TAKE, GIVE, HOLD, PEEK = ${EPSILON}, 0, 1, 2, 3
local call, pack, read = redis.call, struct.pack, struct.unpack
local floor, max, min = math.floor, math.max, math.min

local now, grace = 0, 2
if ARGV[2] then
  now, grace = tonumber(ARGV[2]), 3600
else
  local time = call('TIME')
  now = time[1] * 1000 + time[2] / 1000
end

local written, lastLife, lastLifeText = {}, nil, nil
local function save(key, state, lifeMs)
  local life = lifeMs < 1e12 and (lifeMs - lifeMs % 1000) / 1000 + grace or 1e9
  if life ~= lastLife then lastLife, lastLifeText = life, string.format('%d', life) end
  written[key] = state
  call('SET', key, state, 'EX', lastLifeText)
end

local function forget(key)
  written[key] = false
  call('DEL', key)
end

local function whole(units)
  units = units + EPSILON
  return units > 0 and units - units % 1 or 0
end

-- As much of want as there is room for, or nil when that is less than need.
local function fit(room, need, want)
  local units = want <= room + EPSILON and want or whole(room)
  if units < need then units = need end
  return units <= room + EPSILON and units or nil
end

-- State: level, at, rate.
local function bucket(key, state, op, paced, limit, per, capacity, a, b, c)
  local rate, level, oldRate, stepped = limit / per, 0, 0, false
  if state then
    local at
    level, at, oldRate = read('<ddd', state)
    if at > now then stepped = true else level = level - (now - at) * oldRate end
  end
  if op == PEEK then return max(0, level), 0, 0 end
  if op == GIVE then
    if level > 0 then save(key, pack('<ddd', max(0, level - a), now, oldRate), level / oldRate) end
    return 0, 0, 0
  end

  local need, want, drainRate = a, b, oldRate > rate and oldRate or rate
  local remaining, excess = 0, level
  if paced then
    local startsIn = level > EPSILON and level / drainRate or 0
    if startsIn <= c then
      if startsIn > 0 then level = startsIn * rate
      elseif -level >= max(1, ${PACING_SLACK_MS} * rate) - EPSILON then level = 0 end
      local turns = max(1, whole(1 - level)) + whole((c - startsIn) * rate)
      local units = max(need, min(want, turns))
      level = level + units
      save(key, pack('<ddd', level, now, rate), max(0, level + 1) / rate)
      return units, startsIn > 0 and 0 or whole(1 - level), max(0, level) / rate
    end
  else
    if level < 0 then level = 0 end
    local units = fit(capacity - level, need, want)
    if units then
      local left = capacity - level - units
      level, remaining = level + units, whole(left)
      save(key, pack('<ddd', level, now, rate), level / rate)
      return units, remaining, level > 0 and (remaining + 1 - left) / rate or 0
    end
    remaining, excess = whole(capacity - level), level + need - capacity
  end
  if stepped or drainRate > oldRate then
    save(key, pack('<ddd', level, now, drainRate), level / drainRate)
  end
  return 0, remaining, excess / drainRate
end

-- State: count, and the number of its window.
local function fixed(key, state, op, limit, per, a, b)
  local window, count = floor(now / per), 0
  local endsIn = (window + 1) * per - now
  if state then
    local stored, storedWindow = read('<dd', state)
    if storedWindow == window then count = stored end
  end
  if op == PEEK then return count, 0, count > 0 and endsIn or 0 end
  if op == GIVE then
    if count > 0 and floor(b / per) == window then
      save(key, pack('<dd', max(0, count - a), window), endsIn)
    end
    return 0, 0, 0
  end
  local units = fit(limit - count, a, b) or 0
  if units > 0 then save(key, pack('<dd', count + units, window), endsIn) end
  return units, whole(limit - count - units), endsIn
end

-- State: time and count of each entry, oldest first.
local function sliding(key, state, op, limit, per, a, b)
  local cell, log, size, total, step = per / ${SLIDING_CELLS}, {}, 0, 0, 0
  if state then
    step = max(0, (read('<d', state, #state - 15)) - now)
    for offset = 1, #state, 16 do
      local at, count = read('<dd', state, offset)
      if at - step + per > now then
        log[size + 1], log[size + 2], size, total = at - step, count, size + 2, total + count
      end
    end
  end

  local changed, units, short = step > 0, 0, 0
  if op == PEEK then
    units = total
  elseif op == GIVE then
    for i = size - 1, 1, -2 do
      if floor(log[i] / cell) == floor(b / cell) then
        log[i + 1], changed = log[i + 1] - a, true
        if log[i + 1] <= EPSILON then
          table.remove(log, i)
          table.remove(log, i)
          size = size - 2
        end
        break
      end
    end
  else
    units = fit(limit - total, a, b)
    if not units then
      units, short = 0, total + a - limit
    elseif units > 0 then
      if size == 0 or floor(log[size - 1] / cell) ~= floor(now / cell) then
        log[size + 1], log[size + 2], size = now, 0, size + 2
      end
      log[size - 1], log[size], changed = now, log[size] + units, true
    end
  end
  if changed and size == 0 then forget(key)
  elseif changed then save(key, pack('<' .. string.rep('d', size), unpack(log, 1, size)), per) end
  if op == GIVE then return 0, 0, 0 end

  local remaining, freed = op == TAKE and whole(limit - total - units) or 0, 0
  for i = 1, size, 2 do
    freed = freed + log[i + 1]
    if freed >= short - EPSILON then return units, remaining, log[i] + per - now end
  end
  return units, remaining, 0
end

-- State: holder, units and end of each lease.
local function slots(key, state, op, limit, holder, need, want, least, most)
  local leases, others, before, latest = {}, 0, 0, now + ${SLOT_LEASE_MS}
  for offset = 1, state and #state or 0, 24 do
    local id, units, ends = read('<ddd', state, offset)
    if ends > now and op == HOLD and id == holder then
      before = units
    elseif ends > now then
      others, leases[#leases + 1] = others + units, pack('<ddd', id, units, min(ends, latest))
    end
  end
  if op == PEEK then return others, 0, 0 end
  local kept = max(least, min(before, most))
  local room = limit - others - kept
  local units = fit(room, need, want) or 0
  if kept + units > EPSILON then leases[#leases + 1] = pack('<ddd', holder, kept + units, latest) end
  if #leases > 0 then save(key, table.concat(leases), ${SLOT_LEASE_MS})
  elseif state then forget(key) end
  return units, whole(room - units), 0
end

local states, requests, replies = call('MGET', unpack(KEYS)), ARGV[1], { pack('<d', now) }
for i, key in ipairs(KEYS) do
  local op, kind, limit, per, capacity, a, b, c = read('<BBdddddd', requests, i * 50 - 49)
  local state, granted, remaining, wait = written[key], 0, 0, 0
  if state == nil then state = states[i] end
  if op > PEEK then
    forget(key)
  elseif kind == 4 then
    granted, remaining, wait = slots(key, state, op, limit, c, a, b, per, capacity)
  elseif op == TAKE and (limit == 0 or capacity == 0 or a > capacity) then
    granted = 0
  elseif kind < 2 then
    granted, remaining, wait = bucket(key, state, op, kind == 1, limit, per, capacity, a, b, c)
  elseif kind == 2 then
    granted, remaining, wait = fixed(key, state, op, limit, per, a, b)
  else
    granted, remaining, wait = sliding(key, state, op, limit, per, a, b)
  end
  replies[i + 1] = pack('<ddd', granted, remaining, wait)
end
return table.concat(replies)
`;

export const SCRIPT_SHA = createHash('sha1').update(SCRIPT).digest('hex');
