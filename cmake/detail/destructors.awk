# Reads objdump's disassembly, with relocations, and prints the symbols that initialisers register for
# destruction: the second argument of each __cxa_atexit, and what an array's destructor uses. bind.awk
# runs it, with `initialiser` and `array_destructor` matching the names of such functions.
#
# An optimiser loads addresses in any order, so the argument is traced back through registers and stack
# slots. This supports x86-64 and AArch64. If a trace finds nothing, it prints every symbol that the
# object's initialisers refer to.

# One name for all widths of a register.
function location(operand) {
  if (is_arm) sub(/^w/, "x", operand)
  else if (operand ~ /^%r[0-9]+[dwb]$/) sub(/.$/, "", operand)
  else sub(/^%e/, "%r", operand)
  return operand
}

# Each decoder sets `written`, and `source` if the value is copied from a location, ignoring any offset.
function decode_x86(mnemonic, text,    count, operands) {
  if (mnemonic ~ /^(jmp|ret|ud2)/) ends_block[n]
  if (mnemonic ~ /^(call|j)/) {
    if (mnemonic ~ /^call/) written[n] = "%rax"
    if (text ~ /^[*]%/) callee[n] = substr(text, 2)
    else if (mnemonic ~ /^j/) jump_to(text)
  } else if (mnemonic !~ /^(cmp|test|push|nop|add|sub)/) {
    count = split(text, operands, ",")
    written[n] = location(operands[count])
    if (mnemonic ~ /^lea/) gsub(/^.*[(]|[)]$/, "", operands[1])
    if (mnemonic ~ /^(mov|lea)/) source[n] = location(operands[1])
    if (text ~ /^[$]/ || mnemonic ~ /^xor/) source[n] = "constant"
  }
}

function decode_arm(mnemonic, text,    count, operands, address) {
  address = match(text, /[[].*/) ? substr(text, RSTART) : ""
  count = split(text, operands, ",")
  if (mnemonic ~ /^(b|br|ret)$/) ends_block[n]
  if (mnemonic ~ /^(b|b[.].*|[ct]bn?z)$/) {
    jump_to(operands[count])
  } else if (mnemonic ~ /^blr?$/) {
    written[n] = "x0"
    if (mnemonic == "blr") callee[n] = text
  } else if (mnemonic ~ /^stu?r$/) {
    written[n] = address
    source[n] = location(operands[1])
  } else if (mnemonic !~ /^(st|cmp|cmn|tst)/) {
    written[n] = location(operands[1])
    if (mnemonic == "ldp") also_written[n] = location(operands[2])
    if (mnemonic ~ /^ldu?r$/) source[n] = address
    if (mnemonic ~ /^(mov|add|sub)$/) source[n] = operands[2] ~ /^(#|.zr)/ ? "constant" : location(operands[2])
  }
}

function jump_to(address) {
  sub(/^0x/, "", address)
  jumps_to[address] = jumps_to[address] " " n
}

# Queues the instructions that may run just before the i-th, to search them for the value of `place`.
function look_before(i, place,    count, before) {
  count = split(jumps_to[address_of[i]], before, " ")
  if (i > 1 && !((i - 1) in ends_block)) before[++count] = i - 1
  for (; count; count--) {
    if ((before[count], place) in visited) continue
    visited[before[count], place]
    queued_at[++queued] = before[count]
    queued_place[queued] = place
  }
}

# The symbols whose address `place` may hold when the i-th instruction runs, each on a line.
function trace(i, place,    head, found) {
  split("", visited)
  queued = 0
  look_before(i, place)
  for (head = 1; head <= queued; head++) {
    i = queued_at[head]
    place = queued_place[head]
    if (written[i] != place && also_written[i] != place) look_before(i, place)
    else if (i in symbol_of) found = found symbol_of[i] "\n"
    else if (source[i] == "constant") found = found "\n"
    else if (source[i] != "") look_before(i, source[i])
  }
  return found
}

function finish_function(    i, called, objects) {
  for (i = 1; i <= n; i++) {
    if (!(i in is_branch)) continue
    called = (i in callee) ? trace(i, callee[i]) : (i in symbol_of) ? symbol_of[i] : ""
    if (called !~ /__cxa_atexit/) continue
    calls++
    objects = trace(i, is_arm ? "x1" : "%rsi")
    if (objects == "") is_unsure = 1
    printf "%s", objects
  }
  n = 0
  split("", symbol_of)
  split("", written)
  split("", also_written)
  split("", source)
  split("", callee)
  split("", is_branch)
  split("", ends_block)
  split("", jumps_to)
}

function finish_object(    name) {
  finish_function()
  if (is_unsure || (!calls && "__cxa_atexit" in named)) for (name in named) print name
  is_unsure = calls = 0
  split("", named)
}

/:[ \t]+file format / {
  finish_object()
  is_arm = $NF ~ /aarch64/
  next
}

/^[0-9a-f]+ <.*>:$/ {
  finish_function()
  name = substr($2, 2)
  in_initialiser = name ~ initialiser
  in_array_destructor = name ~ array_destructor
  next
}

$2 ~ /^R_/ {
  sub(/[-+]0x[0-9a-f]+$/, "", $3)
  if (in_array_destructor) print $3
  if (in_initialiser) named[symbol_of[n] = $3]
  next
}

in_initialiser && $1 ~ /^[0-9a-f]+:$/ {
  address_of[++n] = substr($1, 1, length($1) - 1)
  mnemonic = $2
  if (mnemonic ~ /^(call|jmp)|^(b|bl|blr)$/) is_branch[n]
  $1 = $2 = ""
  gsub(/(<|# |\/\/).*| /, "")
  if (is_arm) decode_arm(mnemonic, $0)
  else decode_x86(mnemonic, $0)
}

END {
  finish_object()
  exit NR == 0
}
