//go:build compat

package compat

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// randomLuaScript returns a script that needs no keys, always ends, and gives the
// same reply on every run.
func randomLuaScript(r *rand.Rand) string {
	g := luaGenerator{r, luaGrammar()}
	script := luaPrelude
	if r.IntN(4) == 0 {
		return script + g.expand("reply_script", 0)
	}
	script += "return {\n"
	for range 8 {
		script += "try(function(...) " + g.expand("probe", 0) + " end, 1, nil, 'v'),\n"
	}
	return script + "}"
}

// luaPrelude defines try, which turns results or an error into text. It hides the
// sign of NaN, which depends on the C library. id keeps Redis from folding
// constants, which can turn -0 into 0.
const luaPrelude = `local function show(v, depth)
  if type(v) == 'number' then return v ~= v and 'nan' or string.format('%.17g', v) end
  if type(v) == 'string' then return string.format('%q', v) end
  if type(v) == 'boolean' or v == nil then return tostring(v) end
  if type(v) ~= 'table' or depth > 4 then return type(v) end
  local parts = {'#' .. #v}
  for key, item in pairs(v) do parts[#parts + 1] = show(key, depth + 1) .. '=' .. show(item, depth + 1) end
  return '{' .. table.concat(parts, ' ') .. '}'
end
local function showAll(...)
  local parts = {}
  for i = 1, select('#', ...) do parts[i] = show((select(i, ...)), 0) end
  return table.concat(parts, ' ')
end
local function try(...) return showAll(pcall(...)) end
local function id(...) return ... end
`

type luaGenerator struct {
	*rand.Rand
	rules map[string][]string
}

var luaRuleName = regexp.MustCompile(`@[a-z_]+`)

func (g luaGenerator) expand(rule string, depth int) string {
	switch rule {
	case "digit":
		return strconv.Itoa(g.IntN(10))
	case "byte":
		return `\` + strconv.Itoa(1000 + g.IntN(256))[1:]
	case "fraction":
		return strconv.FormatFloat(g.Float64()*100, 'g', 1+g.IntN(17), 64)
	case "float":
		return strconv.FormatFloat(1+g.Float64()*9, 'f', g.IntN(18), 64) + "e" + strconv.Itoa((g.IntN(620)-315)>>g.IntN(7))
	}
	choices := g.rules[rule]
	choice := choices[g.IntN(len(choices))]
	if depth > 6 && strings.Contains(choice, "@") {
		choice = choices[0]
	}
	return luaRuleName.ReplaceAllStringFunc(choice, func(name string) string { return g.expand(name[1:], depth+1) })
}

// luaGrammar reads luaRules: a name and its choices, split by "¦", on one line or several.
var luaGrammar = sync.OnceValue(func() map[string][]string {
	rules := map[string][]string{}
	for line := range strings.Lines(luaRules) {
		if name, choices, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " "); ok {
			rules[name] = append(rules[name], strings.Split(choices, "¦")...)
		}
	}
	return rules
})

// A rule's first choice never leads back to the rule. Deep in a script, it is the one taken.
const luaRules = `
probe return @number¦return @string, @string¦return @any¦return @conversion¦return @conversion¦return @math¦return @bit
probe return @search¦return @search¦return @search¦return @format¦return @format¦return @json¦return @json¦return @msgpack¦return @struct¦return @struct
probe @program¦@program¦@program¦local t = @table @change @change @change return t, next(t), unpack(t)¦return @misuse

small @digit¦@digit¦-1¦-2¦-5¦1@digit
numeral @digit¦@small¦@fraction¦@float¦@digit@digit@digit@digit¦0.1¦.5¦010¦0xff¦1e15¦1e14¦99999999999999.9¦2^31¦2^32¦2^53¦2^62¦2^63¦2^64¦(-2^31)¦(-2^63)¦1e100¦math.huge¦5e-324
number @numeral¦@numeral¦@numeral¦(-id(@numeral))¦(id(@numeric) @operator @numeric)¦#@string¦math.floor(@numeric)
numeric @numeral¦@number¦@number¦@numeric_text
operator +¦-¦*¦/¦%
numeric_text '10'¦'010'¦'1e2'¦' 0x1F '¦'-7'¦'3.50'¦'@fraction'¦'\t8\n'¦'@numeric_part@numeric_part@numeric_part'
numeric_part @digit¦@digit¦@digit¦0x¦.¦e¦-¦+¦ ¦f¦p¦inf¦_¦\000¦
text @letters@letters@letters@letters¦@letters¦@byte@byte¦@letters@letters@letters@letters@letters@letters@letters¦
letters a¦b¦ab¦aa¦A¦1¦42¦ ¦(¦)¦.¦-¦]¦%¦x_y¦\n¦\000¦é¦"¦/
string ('@text')¦('@text')¦(@string .. @numeral .. @string)¦@string:sub(@small, @small)¦@string:upper()¦@string:lower()¦@string:reverse()¦@string:rep(@small)¦tostring(@numeral)
key 1¦2¦3¦4¦@small¦@small¦'a'¦'b'¦'name'¦'@text'¦1.5¦true¦100¦5000
scalar 1¦@numeral¦'@text'¦true¦false¦nil¦@small
any @scalar¦@number¦@string¦@table¦(@any and @any or @any)¦(not @any)¦(@numeric @relation @numeric)¦(@string @relation @string)
relation ==¦~=¦<¦<=¦>¦>=
table {}¦{@field}¦{@field, @field, @field}¦{@field, @field, @field, @field, @field, @field}¦{@scalar, @scalar, @scalar}¦{@field, id(@scalar, @scalar)}¦{@field, ...}
field @scalar¦@any¦[@key] = @any¦[@key] = @scalar¦x = @scalar¦total = @scalar

conversion tostring(@numeral)¦@numeral .. ''¦tonumber(@numeric_text)¦tonumber('@numeric_part@numeric_part@numeric_part@numeric_part')¦tonumber(@numeric_text, @base)¦tonumber(@numeral, @base)
conversion table.concat({@numeral, @string, @numeral}, @numeral)¦string.len(@numeral)¦string.byte(@string, @small, @small)¦string.sub(@string, @numeral, @numeral)¦select(@small, 1, 2, 3)
conversion redis.call('ECHO', @numeral), redis.call('ECHO', @float), redis.call('ECHO', -@fraction), redis.call('ECHO', @fraction / 7)¦redis.sha1hex(@numeral)
base 2¦8¦10¦16¦36¦1
math math.@exact(@number)¦math.@pairwise(@number, @number)¦math.ldexp(@number, @small)¦id(2) ^ @small¦math.pow(@digit, @digit)¦math.log10(1e@digit@digit)
math tostring(math.log(1 + @fraction)), tostring(math.exp(@fraction)), tostring(id(@fraction) ^ @fraction)¦math.randomseed(@small), math.random(), math.random(100), math.random(@small, 1000)
exact abs¦ceil¦floor¦modf¦frexp¦sqrt¦deg¦rad
pairwise min¦max¦fmod
bit bit.@bitwise(@numeric, @numeric)¦bit.@bitwise(@numeral, @small, @numeral)
bitwise tobit¦bnot¦bswap¦band¦bor¦bxor¦lshift¦rshift¦arshift¦rol¦ror¦tohex

search string.find(@string, '@pattern')¦string.find(@string, '@pattern', @small)¦string.find(@string, '@letters', @small, true)¦string.match(@string, '@pattern')
search string.gsub(@string, '@pattern', @replacement)¦string.gsub(@string, '@pattern', @replacement, @small)
search (function() local all = {} for a, b in string.gmatch(@string, '@pattern') do all[#all + 1] = {a, b} end return all end)()
pattern @item¦@item@item¦@item@item@item¦^@item@item¦@item$¦(@item)@item¦(@item(@item))¦(@item)%1¦()@item()
item @class¦@class@repeat¦@class@repeat¦%b()¦%f[%w]¦%f[^a]¦@letters
class a¦.¦.¦%a¦%d¦%s¦%w¦%p¦%l¦%u¦%x¦%c¦%z¦%A¦%S¦%W¦%.¦[ab]¦[^a]¦[a-c1]¦[%d%s]¦[]a]¦[a-]¦[@letters@letters]¦[^@letters-@letters]
repeat *¦+¦-¦?
replacement 'x'¦'<%0>'¦'%1%1'¦'%2'¦'%%'¦'@text'¦7¦{a = 'A', b = false, ab = 1.5, [1] = {}}¦function(a, b) return b end¦string.upper

format string.format('%@flags@width@verb', @numeral)¦string.format('%@flags@width@verb|%@flags@width@verb', -id(@numeral), @fraction)¦string.format('@text%@flags@width@text_verb', @string)
flags ¦¦-¦0¦+¦ ¦#¦+0¦-#¦0#
width ¦¦@digit¦1@digit¦.@digit¦1@digit.@digit¦.1@digit¦.
verb d¦i¦u¦x¦X¦o¦e¦E¦f¦g¦G¦s¦c
text_verb s¦s¦q¦d

json cjson.encode(@any)¦cjson.encode(@table)¦cjson.decode(cjson.encode(@table))¦cjson.decode('@json_value')¦cjson.decode('@json_value')¦cjson.decode('@json_piece@json_piece@json_piece')
json (function(...) local json = cjson.new() return {json.@json_setting}, json.encode(@table), json.encode(json.decode('@json_value')) end)()
json_value 1¦-@fraction¦@float¦null¦true¦false¦"@json_text@json_text"¦[]¦{}¦[@json_value, @json_value]¦{"a": @json_value, "@json_text":@json_value}¦[@json_value@json_piece]
json_text a¦name¦é¦\\n¦\\/¦\\u00e9¦\\u0000¦\\ud83d\\ude00¦\\ud83d¦\\q¦@letters
json_piece [¦]¦{¦}¦:¦,¦ ¦"¦"a"¦0¦1¦-¦+¦.¦e¦0x1¦nul¦inf¦\000
json_setting encode_sparse_array(true, @digit, @digit)¦encode_max_depth(@digit)¦decode_max_depth(@digit)¦encode_number_precision(@small)¦encode_invalid_numbers(true)¦encode_invalid_numbers('null')¦decode_invalid_numbers(false)¦decode_array_with_array_mt(true)
msgpack cmsgpack.pack(@any, @number)¦cmsgpack.unpack(cmsgpack.pack(@table, @number))¦cmsgpack.unpack('@byte@byte@byte\001\002\003\004\005\006\007')¦cmsgpack.pack(@string:rep(@digit@digit))
msgpack cmsgpack.unpack_one(cmsgpack.pack(1, @any, 3), @small)¦cmsgpack.unpack_limit(cmsgpack.pack(1, 2, @any), @small, @digit)¦cmsgpack.unpack('\207@byte@byte\000\000\000\000\000@byte')
struct struct.pack('@order@option@option@option', @numeral, @small, @numeral)¦struct.unpack('@order@option@option', @string:rep(9), @small)¦struct.size('@order@option@option@option')
struct struct.unpack('dLc0', struct.pack('dLc0', @numeral, @digit, @string))¦struct.pack('Lc0', @digit, @string)¦struct.unpack('@order@option@option', struct.pack('>dl', -@fraction, @numeral))
order ¦<¦>¦!¦>!4¦!2¦!3
option b¦B¦h¦H¦l¦L¦T¦i¦I¦i3¦I2¦i8¦x¦f¦d¦s¦c¦c3¦c0¦ 

change t[@key] = @scalar¦t[@key] = nil¦t[#t + 1] = @scalar¦table.insert(t, @scalar)¦table.insert(t, @small, @scalar)¦table.remove(t)¦table.remove(t, @small)¦@change @change @change
change for i = @small, @digit@digit, 1 + @digit do t[i] = i end¦for i = 1, @digit@digit do t['k' .. i] = i end¦for k in pairs(t) do if type(k) == 'string' then t[k] = nil end end¦t.n = table.maxn(t)
change t = {} for i = 1, @digit@digit do t[i] = i * @digit@digit % 17 end table.sort(t, @order_function)
order_function nil¦function(a, b) return a > b end¦function(a, b) return a % 3 < b % 3 end¦function(a, b) return a <= b end
misuse @function(@scalar)¦@function()¦@function(@scalar, @scalar)¦@function({}, @scalar, @scalar)¦id(@scalar).x.y¦id(@scalar)()¦#id(@scalar)¦-id(@scalar)¦id(@scalar) .. id(@scalar)¦id({}) @relation id(@scalar)
function assert¦error¦type¦rawget¦rawset¦rawequal¦next¦select¦setmetatable¦tonumber¦ipairs¦string.char¦string.find¦string.sub¦string.gsub¦string.byte
function table.concat¦table.remove¦table.getn¦table.sort¦math.floor¦math.max¦math.fmod¦bit.band¦coroutine.status¦redis.error_reply¦redis.status_reply¦redis.sha1hex¦cjson.decode¦cmsgpack.unpack

program local a, b, c, t, log = 1, 2, 3, {1, 2, 3}, {} local function f(x) a = a + 1 return x, a end @block @block return a, b, c, t, log, log[1] and log[1]()
block @statement¦@statement @statement¦@statement @statement @statement
statement @place = @term;¦@place, @place = @term, @term;¦@place, @place, @place = @terms;¦@place = @terms;¦local @name, @name = @terms;¦local @name = @term;¦do @block end
statement if @condition then @block end¦if @condition then @block elseif @condition then @block else @block end
statement for @name = @digit, @digit do @block end¦for @name = '3', 1, -1 do @block if @condition then local c = a @keep break end end¦for @name, @name in ipairs({@terms}) do @block end
statement do local n = 0 while n < 3 do n = n + 1 @block end end¦do local n = 0 repeat n = n + 1 local b = n @block until n > 2 or b == c end
statement @keep¦@keep¦pcall(function(...) @block error('x') end);¦local function g(@name, ...) @block return @terms end @place, @place = g(@terms);
statement for v in coroutine.wrap(function(...) for i = 1, 2 do @place, @place = coroutine.yield(i) @block end end) do log[#log + 2] = v end
keep table.insert(log, function() @name = (@name or 0) + 1 return a, b, c end);¦for _, g in ipairs(log) do if type(g) == 'function' then t[4] = g() end end
name a¦b¦c
place @name¦@name¦@name¦t[1]¦t.x¦t[@name or 2]
term @name¦@name¦@digit¦t[@digit]¦#t¦(f(@term))¦(@name or 0) + (f(@digit))¦(@name or 5) % 3¦(@condition) and @term or @term¦@name and @name¦@name or @term¦(...)
terms @term¦@term, @term¦@term, @term, @term, @term¦f(@term)¦@term, f(@term)¦id()¦select(2, ...)
condition @name¦not @name¦@name == @term¦(@name or 0) < (@term or 0)¦@name ~= 2¦@condition and @condition¦(@condition or @condition)¦not (@condition)¦nil¦true

reply_script return @reply¦redis.setresp(3) return @reply¦return redis.@caller(@command)¦redis.setresp(3) return redis.@caller(@command)¦redis.setresp(3) return try(redis.@caller, @command)¦error(@numeral)¦error('no')¦error({err = 'NO @digit'})
reply @scalar¦@numeral¦{@reply, @reply, @reply}¦{ok = @scalar}¦{err = @scalar}¦{double = @numeral}¦{double = -id(@numeral)}¦{big_number = '@digit@letters'}¦cjson.null¦type¦redis.error_reply('@text')
reply {map = {a = @reply, [@key] = @reply}}¦{set = {[@key] = 1, b = false}}¦{verbatim_string = {format = '@letters', string = @scalar}}¦{@reply, ok = @scalar}
caller call¦pcall
command 'PING'¦'ECHO', @scalar¦'GET', 'lua:missing'¦'MGET', 'lua:missing', 'lua:missing'¦'SMEMBERS', 'lua:missing'¦'BITCOUNT', 'lua:missing'¦'INCRBY', 'lua:missing', 'x'
`
