# Reads readelf's sections, relocations and symbols for the inputs of a link, and writes C that binds the
# link's device code to the link itself. A comment names each archive that has a bound symbol. bind.sh
# sets `own` to the directory of the target's objects, and OBJDUMP and DESTRUCTORS_AWK in the environment.
#
# The nodes of the graph are global symbols, by name, and sections, as "<object> <index>". The search starts
# from the kernels and device variables that a relocatable file registers, and from the runtime functions
# that take one, and follows references backwards. If the loader replaced any symbol that it reaches with
# another link's, that symbol would act on the other link's device code.

BEGIN {
  initialiser = "^_GLOBAL__(sub_)?I_|__static_initialization_and_destruction|^__cxx_global_var_init"
  array_destructor = "^__tcf|^__cxx_global_array_dtor"
  # A link's static runtime knows only that link's kernels and variables, even when given by a pointer.
  takes_handle = "^(__)?cuda(Launch.*Kernel|PushCall|Func|GetFunc|GetKernel|Occupancy|.*Symbol|Graph.*Node)"
}

function number(hex,    i, value) {
  for (i = 1; i <= length(hex); i++) value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
  return value
}

# If the search reaches `from`, it also reaches `to`.
function add_edge(from, to) {
  edge_to[++edges] = to
  edge_next[edges] = first_edge[from]
  first_edge[from] = edges
}

function reach(node) {
  if (!(node in reached)) {
    reached[node]
    queue[++queued] = node
  }
}

# Sets a symbol's visibility by a weak reference, which pulls no archive member, in a discarded section.
function set_visibility(name, visibility) {
  printf "__asm__(\".weak %s; .%s %s; .pushsection .cuweld,\\\"e\\\"; .dc.a %s; .popsection\");\n",
    name, visibility, name, name
}

function is_in_callback(i,    offset) {
  if (!relocatable || relocated[i] != callback_section) return 0
  offset = number(offset_of[i])
  return offset >= callback_start && offset < callback_end
}

function quoted(text) {
  gsub(/'/, "'\"'\"'", text)
  return "'" text "'"
}

# Records the variables that this object may register for destruction, and the sections to disassemble.
function note_initialised_variables(    i, node, registers, names, seen) {
  for (i = 1; i <= relocations; i++) {
    if (!(relocated[i] in initialisers) || !(symbol_of[i] in node_of)) continue
    node = node_of[symbol_of[i]]
    if (node == "__cxa_atexit") registers = 1
    if (symbol_of[i] in variables && !(node in seen)) names = names " " node
    seen[node]
  }
  if (!registers || names == "") return
  initialised["file " objects] = names
  for (i in initialisers) disassembly["file " objects] = disassembly["file " objects] " -j " quoted(name_of[i])
  disassembly["file " objects] = disassembly["file " objects] " " quoted(path)
}

# A file that has bound code is in both links, and each copy runs its initialisers. A variable that
# they register for destruction therefore needs two copies, or it would be destroyed twice.
function reach_destroyed_variables(node,    command, name, names, count) {
  command = "\"$OBJDUMP\" -dr --no-show-raw-insn" disassembly[node] " 2>/dev/null | awk -f \"$DESTRUCTORS_AWK\""
  command = command " initialiser=" quoted(initialiser) " array_destructor=" quoted(array_destructor) " && echo ."
  if (!((command, ".") in destroyed)) {
    while ((command | getline name) > 0) destroyed[command, name]
    close(command)
  }
  # If objdump could not read the file, any of them may be destroyed.
  for (count = split(initialised[node], names, " "); count; count--) {
    if ((command, names[count]) in destroyed || !((command, ".") in destroyed)) reach(names[count])
  }
}

function finish_object(    i, section, node, home, seen) {
  if (relocatable && callback_section) reach(objects " " callback_section)
  for (i = 1; i <= relocations; i++) {
    if (!(symbol_of[i] in node_of)) continue
    section = objects " " relocated[i]
    node = node_of[symbol_of[i]]
    home = home_of[symbol_of[i]]
    if (is_in_callback(i)) {
      # The callback's other references are to strings and to runtime functions.
      if (flags[home] ~ /[WX]/) reach(node)
    } else if (!((section, node) in seen)) {
      seen[section, node]
      add_edge(node, section)
      # Each link has its own copy of a static variable, so all of its users are bound together.
      if (node ~ / / && flags[home] ~ /W/) add_edge(section, node)
    }
  }
  note_initialised_variables()
  relocations = tables = tables_read = relocatable = callback_section = 0
  split("", node_of)
  split("", flags)
  split("", initialisers)
  split("", variables)
  objects++
}

/^File: / { file = substr($0, 7); next }
/^Section Headers:/ {
  finish_object()
  is_own = index(file, own) > 0
  if (sub(/[.]a[([].*[])]$/, ".a", file)) archive_of["file " objects] = file
  path = file
  part = "sections"
  next
}
/^Symbol table / { part = "symbols"; next }
/^Relocation section / {
  applies_to = table_target[++tables_read]
  part = flags[applies_to] ~ /A/ && name_of[applies_to] != ".eh_frame" ? "relocations" : ""
  next
}

# [index] name type address offset size entry-size [flags] link info alignment
part == "sections" && sub(/^ *\[ */, "") && $1 ~ /^[1-9]/ {
  name_of[$1 + 0] = $2
  flags[$1 + 0] = NF == 11 ? $8 : ""
  if ($3 ~ /^RELA?$/ && $6 !~ /^0+$/) table_target[++tables] = $(NF - 1) + 0
  if (flags[$1 + 0] ~ /X/ && flags[$1 + 0] !~ /G/) add_edge(objects " " ($1 + 0), "file " objects)
}

# offset info type ..., where the upper half of info is the symbol's index
part == "relocations" && $1 ~ /^[0-9a-f]+$/ {
  relocated[++relocations] = applies_to
  offset_of[relocations] = $1
  symbol_of[relocations] = "#" substr($2, 1, 8)
}

# index: value size type binding visibility [other] section name
part == "symbols" && $1 ~ /^[1-9][0-9]*:$/ {
  symbol = sprintf("#%08x", $1 + 0)
  name = NF > 7 ? $NF : ""
  home = home_of[symbol] = NF > 7 ? $(NF - 1) : $7
  node_of[symbol] = $5 == "LOCAL" ? objects " " home : name
  if ($5 == "LOCAL") {
    if ($4 != "FUNC") next
    if (name ~ initialiser || name ~ array_destructor) initialisers[home]
    if (name ~ /__nv_cudaEntityRegisterCallback[^.]*$/) {
      callback_section = home + 0
      callback_start = number($2)
      callback_end = callback_start + ($3 ~ /^0x/ ? number(substr($3, 3)) : $3)
    }
    next
  }
  if (home == "UND") {
    if (name ~ takes_handle) reach(name)
    next
  }

  if (name ~ /^__(fatbinwrap|cudaRegisterLinkedBinary)_/) {
    relocatable = 1
    set_visibility(name, "hidden")
    next
  }
  if ($0 ~ / DEFAULT /) preemptible[name]
  is_inline = flags[home] ~ /G/
  # The target's own definitions have no second copy, unless they are inline, and stay replaceable.
  if (is_own && !is_inline && name !~ /__device_stub_/) next
  # Virtual tables and other constant tables count as code.
  if ($4 == "FUNC" || name_of[home] ~ /^[.]data[.]rel[.]ro/) add_edge(objects " " home, name)
  else if ($4 == "OBJECT" && !is_inline && flags[home] ~ /W/) variables[symbol]
}

END {
  if (objects == 0) {
    print "cuweld: readelf read no object of this link. Name one that can in CMAKE_READELF." | "cat >&2"
    exit 1
  }
  finish_object()
  for (i = 1; i <= queued; i++) {
    node = queue[i]
    if (node in preemptible) set_visibility(node, "protected")
    if (node in initialised) reach_destroyed_variables(node)
    if (node in archive_of) print "//" archive_of[node]
    for (edge = first_edge[node]; edge; edge = edge_next[edge]) reach(edge_to[edge])
  }
}
