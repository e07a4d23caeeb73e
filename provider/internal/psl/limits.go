package psl

// These limits bound the time and the memory of reading a schema, and of all that is then built from it.
const (
	// MaxSize is the most bytes that a schema's files may hold together.
	MaxSize = 32 << 20
	// MaxParts is the most blocks, fields, attributes and values that a schema may have. A typical model has 100.
	MaxParts = 1_000_000
	// MaxBlocks is the most of those parts that may be blocks, which cost several times what the others do.
	MaxBlocks = 100_000
	// MaxDepth is how deeply lists, calls and objects may nest. Real schemas reach 4.
	MaxDepth = 64
)

func tooLarge() error {
	return invalid("the schema is larger than the limit of %d MiB", MaxSize>>20)
}

// checkLimits counts the schema's parts without building them, so that a schema that is too large costs no memory.
func checkLimits(files []File) error {
	size := 0
	for _, file := range files {
		size += len(file.Text)
	}
	if size > MaxSize {
		return tooLarge()
	}
	if size <= MaxParts {
		// Each part takes at least a byte.
		return nil
	}
	parts := 0
	for i, file := range files {
		p := newParser(newSource(file, i), &problems{}, keepNone)
		p.parts, p.stops = parts, true
		if p.blocks(); p.parts > MaxParts {
			return invalid("%s:%d: the schema passes the limit of %d blocks, fields, attributes and values",
				p.src.Name, p.excessLine, MaxParts).WithHint("A long list of values belongs in a table's rows.")
		}
		parts = p.parts
	}
	return nil
}

// checkRepetition limits the text that a schema writes once and its SQL repeats: a table's name for each of its columns and
// keys, a column's name for each key, and an enum's values for each default and, on MySQL, for each column.
func checkRepetition(schema *Schema) error {
	var size int64
	inline := map[*Enum]int{}
	if schema.Provider == MySQL {
		for _, enum := range schema.Enums {
			inline[enum] = textSize(enum.Values)
		}
	}
	typeSize := func(fields ...*Field) (sum int64) {
		for _, field := range fields {
			sum += int64(len(field.Name) + len(field.RawType) + inline[field.Enum])
		}
		return sum
	}
	for _, model := range schema.Models {
		size += int64(len(model.Name))*int64(len(model.Fields)+len(model.Indexes)+len(model.ForeignKeys)) + typeSize(model.Fields...)
		for _, field := range model.Fields {
			if field.Default != nil {
				size += int64(textSize(field.Default.Values))
			}
		}
		for _, index := range model.Indexes {
			for _, key := range index.Keys {
				size += int64(len(key.Field.Name))
			}
		}
		for _, key := range model.ForeignKeys {
			size += int64(len(key.Target.Name)) + typeSize(key.Fields...) + typeSize(key.References...)
		}
	}
	for _, join := range schema.JoinTables {
		size += int64(len(join.A.Name)+len(join.B.Name)) + typeSize(join.A.PrimaryKey.Keys[0].Field, join.B.PrimaryKey.Keys[0].Field)
	}
	if size > MaxSize {
		return invalid("with its names and enum values written out wherever SQL repeats them, the schema passes the limit of %d MiB",
			MaxSize>>20)
	}
	return nil
}

func textSize(values []string) (size int) {
	for _, value := range values {
		size += len(value) + len(",")
	}
	return size
}
