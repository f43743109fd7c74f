package secrets

// A gram is four bytes of text, each reduced to one of 32 classes.
type gram uint32

const (
	gramLength = 4
	classBits  = 5
	gramCount  = 1 << (gramLength * classBits)
	pairShift  = 2 * classBits // leaves a gram's first two classes
)

// classOf folds letter case, and gives one class to all that can interrupt a
// registered value.
var classOf = func() (classes [256]uint8) {
	for i, members := range []string{"0123456789", ".", "_-", interruptions, "~/+="} {
		for _, b := range []byte(members) {
			classes[b] = uint8(27 + i)
		}
	}
	for i := range uint8(26) {
		classes['a'+i], classes['A'+i] = 1+i, 1+i
	}
	return classes
}()

// index finds the places where any of many words may begin. It is a filter: it
// misses none, and the caller confirms each. Unlike an Aho-Corasick automaton it
// takes microseconds to build, and no step of its loop waits for a table.
type index[T any] struct {
	begins [gramCount / 64]uint64 // the set of grams with which a word may begin
	byPair [gramCount >> pairShift][]entry[T]
}

// entry holds the value for a word that begins with a gram in [first, last].
type entry[T any] struct {
	first, last gram
	value       T
}

// add files value under a word of two bytes or more.
func (x *index[T]) add(word string, value T) {
	var first gram
	known := min(len(word), gramLength)
	for i := range known {
		first = first<<classBits | gram(classOf[word[i]])
	}
	free := (gramLength - known) * classBits
	first <<= free
	last := first + 1<<free - 1
	for g := first; g <= last; g++ {
		x.begins[g/64] |= 1 << (g % 64)
	}
	x.byPair[first>>pairShift] = append(x.byPair[first>>pairShift], entry[T]{first, last, value})
}

// each calls visit for every candidate, in the order of the text.
func (x *index[T]) each(data []byte, visit func(at int, value T)) {
	var g gram
	for read := 0; read < len(data)+gramLength-1; {
		if read < len(data) {
			g, read = x.advance(data, g, read)
		} else { // a short word can begin in the last bytes
			g, read = g<<classBits%gramCount, read+1
		}
		for _, e := range x.byPair[g>>pairShift] {
			if e.first <= g && g <= e.last && read >= gramLength {
				visit(read-gramLength, e.value)
			}
		}
	}
}

// advance reads on until its gram may begin a word, or the data ends. Nearly all
// of a scan's time is spent here.
//
//go:noinline
func (x *index[T]) advance(data []byte, g gram, read int) (gram, int) {
	for i, b := range data[read:] {
		g = (g<<classBits | gram(classOf[b])) % gramCount
		if x.begins[g/64]&(1<<(g%64)) != 0 {
			return g, read + i + 1
		}
	}
	return g, len(data)
}

// beginsWith reports whether data begins with a lower-case word, in any case.
func beginsWith(data []byte, word string) bool {
	if len(data) < len(word) {
		return false
	}
	for i := range len(word) {
		if lower(data[i]) != word[i] {
			return false
		}
	}
	return true
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}
