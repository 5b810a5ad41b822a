package codec

import (
	"reflect"
	"unsafe"
)

// A plan encodes and decodes the value of one type at an address. reflect would refuse to set unexported fields.
type plan struct {
	encode func(e *encoder, at unsafe.Pointer)
	decode func(d *decoder, at unsafe.Pointer) // into a zero value
}

type compiler struct {
	plans map[reflect.Type]*plan
}

// planFor returns a plan that is filled in only later where t contains itself.
func (c *compiler) planFor(t reflect.Type) *plan {
	if p := c.plans[t]; p != nil {
		return p
	}
	p := new(plan)
	c.plans[t] = p
	switch kind := t.Kind(); {
	case kind >= reflect.Bool && kind <= reflect.Float64:
		*p = numberPlans[t.Size()]
	case kind == reflect.String:
		p.encode = func(e *encoder, at unsafe.Pointer) { e.text(*(*string)(at)) }
		p.decode = func(d *decoder, at unsafe.Pointer) { *(*string)(at) = d.text() }
	case kind == reflect.Struct, kind == reflect.Array:
		*p = recordPlan(c.partsOf(t, 0))
	case kind == reflect.Pointer:
		*p = pointerPlan(t, c.planFor(t.Elem()))
	case kind == reflect.Slice:
		*p = slicePlan(t, c.planFor(t.Elem()))
	case kind == reflect.Map:
		*p = mapPlan(t, c.planFor(t.Key()), c.planFor(t.Elem()))
	default:
		*p = unsupportedPlan(t)
	}
	return p
}

// numberPlans carry the bits of any number, by its size.
var numberPlans = [...]plan{1: numberPlan[uint8](), 2: numberPlan[uint16](), 4: numberPlan[uint32](), 8: numberPlan[uint64]()}

func numberPlan[N uint8 | uint16 | uint32 | uint64]() plan {
	return plan{
		encode: func(e *encoder, at unsafe.Pointer) { e.number(uint64(*(*N)(at))) },
		decode: func(d *decoder, at unsafe.Pointer) { *(*N)(at) = N(d.number()) },
	}
}

// unsupportedPlan lets a function, channel or interface pass as long as it is nil.
func unsupportedPlan(t reflect.Type) plan {
	return plan{
		encode: func(e *encoder, at unsafe.Pointer) {
			if !reflect.NewAt(t, at).Elem().IsZero() {
				e.failf("a %s cannot be encoded", t)
			}
			e.number(0)
		},
		decode: func(d *decoder, _ unsafe.Pointer) { d.number() },
	}
}

// A part is a field or an element, at its offset.
type part struct {
	offset uintptr
	*plan
}

// partsOf flattens the structs and arrays within t.
func (c *compiler) partsOf(t reflect.Type, offset uintptr) (parts []part) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Tag.Get("codec") != "-" {
				parts = append(parts, c.partsOf(field.Type, offset+field.Offset)...)
			}
		}
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			parts = append(parts, c.partsOf(t.Elem(), offset+i*t.Elem().Size())...)
		}
	default:
		parts = []part{{offset: offset, plan: c.planFor(t)}}
	}
	return parts
}

func recordPlan(parts []part) plan {
	if len(parts) == 0 { // a byte all the same, which decoder.length counts on
		return plan{
			encode: func(e *encoder, _ unsafe.Pointer) { e.number(0) },
			decode: func(d *decoder, _ unsafe.Pointer) { d.number() },
		}
	}
	return plan{
		encode: func(e *encoder, at unsafe.Pointer) {
			for _, p := range parts {
				p.encode(e, unsafe.Add(at, p.offset))
			}
		},
		decode: func(d *decoder, at unsafe.Pointer) {
			for _, p := range parts {
				p.decode(d, unsafe.Add(at, p.offset))
			}
		},
	}
}

// How a pointer starts. From firstOldPointer on, it is the number of an earlier one.
const (
	nilPointer = iota
	newPointer
	knownPointer // its position follows
	firstOldPointer
)

func pointerPlan(t reflect.Type, elem *plan) plan {
	return plan{
		encode: func(e *encoder, at unsafe.Pointer) {
			to := target{address: *(*unsafe.Pointer)(at), pointer: t}
			if to.address == nil {
				e.number(nilPointer)
			} else if position, known := knownOf(e.known, t).positions()[to.address]; known {
				e.number(knownPointer)
				e.number(uint64(position))
			} else if n, seen := e.pointers[to]; seen {
				e.number(firstOldPointer + uint64(n))
			} else {
				e.number(newPointer)
				e.pointers[to] = len(e.pointers)
				elem.encode(e, to.address)
			}
		},
		decode: func(d *decoder, at unsafe.Pointer) {
			switch code := d.number(); {
			case code == nilPointer:
			case code == newPointer:
				address := reflect.New(t.Elem()).UnsafePointer()
				*(*unsafe.Pointer)(at) = address
				d.pointers = append(d.pointers, target{address: address, pointer: t})
				elem.decode(d, address)
			case code == knownPointer:
				if *(*unsafe.Pointer)(at) = knownOf(d.known, t).at(d.number()); *(*unsafe.Pointer)(at) == nil {
					d.fail()
				}
			case code-firstOldPointer < uint64(len(d.pointers)) && d.pointers[code-firstOldPointer].pointer == t:
				*(*unsafe.Pointer)(at) = d.pointers[code-firstOldPointer].address
			default:
				d.fail()
			}
		},
	}
}

// Slices and maps start with their length plus 1, or with 0 for nil.
func slicePlan(t reflect.Type, elem *plan) plan {
	size := int(t.Elem().Size())
	return plan{
		encode: func(e *encoder, at unsafe.Pointer) {
			slice := reflect.NewAt(t, at).Elem()
			if slice.IsNil() {
				e.number(0)
				return
			}
			e.number(uint64(slice.Len()) + 1)
			for i := range slice.Len() {
				elem.encode(e, unsafe.Add(slice.UnsafePointer(), i*size))
			}
		},
		decode: func(d *decoder, at unsafe.Pointer) {
			n, isNil := d.length()
			if isNil {
				return
			}
			slice := reflect.NewAt(t, at).Elem()
			slice.Grow(max(n, 1))
			slice.SetLen(n)
			slice.SetCap(n)
			first := slice.UnsafePointer()
			for i := range n {
				elem.decode(d, unsafe.Add(first, i*size))
			}
		},
	}
}

func mapPlan(t reflect.Type, key, elem *plan) plan {
	return plan{
		encode: func(e *encoder, at unsafe.Pointer) {
			m := reflect.NewAt(t, at).Elem()
			if m.IsNil() {
				e.number(0)
				return
			}
			e.number(uint64(m.Len()) + 1)
			for k, v := range m.Seq2() {
				key.encode(e, addressOfCopy(k))
				elem.encode(e, addressOfCopy(v))
			}
		},
		decode: func(d *decoder, at unsafe.Pointer) {
			n, isNil := d.length()
			if isNil {
				return
			}
			m := reflect.MakeMapWithSize(t, n)
			k, v := reflect.New(t.Key()), reflect.New(t.Elem())
			for range n {
				m.SetMapIndex(decodeOver(d, key, k), decodeOver(d, elem, v))
			}
			reflect.NewAt(t, at).Elem().Set(m)
		},
	}
}

func addressOfCopy(v reflect.Value) unsafe.Pointer {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}

func decodeOver(d *decoder, p *plan, pointer reflect.Value) reflect.Value {
	pointer.Elem().SetZero()
	p.decode(d, pointer.UnsafePointer())
	return pointer.Elem()
}
