# Turns released headers into C that compiles only if today's keep each of their constants, types,
# functions, fields and slots. Usage: awk -v output=FILE.c -f pins.awk HEADER...

function emit(line) { print line > output }
function pin(condition, name) { emit("_Static_assert(" condition ", \"" name "\");") }

# The released struct is declared again under another name, and compared field by field.
function pin_struct(name, body,    members, declarators, count, i, j, field) {
    emit("typedef struct {" body "} released_" name ";")
    pin("sizeof(" name ") " (body ~ /struct_size/ ? ">=" : "==") " sizeof(released_" name ")", name)
    gsub(/\)\([^)]*\)|\[[^]]*\]/, "", body) # parameters and extents
    count = split(body, members, ";")
    for (i = 1; i < count; i++) {
        for (j = split(members[i], declarators, ","); j > 0; j--) {
            field = declarators[j]
            sub(/.*[ *]/, "", field)
            pin("SAME(" name ", " field ")", name "." field)
        }
    }
}

BEGIN {
    emit("#include <slabvox_files.h>\n#include <stddef.h>")
    emit("#define TYPE(type, field) __typeof__(((type *)0)->field) *")
    emit("#define SAME(type, field) (offsetof(type, field) == offsetof(released_##type, field) \\")
    emit("    && __builtin_types_compatible_p(TYPE(type, field), TYPE(released_##type, field)))")
}

# C lets a macro, a typedef or a function be declared again only if it is the same. That it is
# still there is checked first.
/^#define SVX_/ {
    emit("#ifndef " $2 "\n#error " $2 " is gone\n#endif")
    if ($2 !~ /SVX_VERSION_MINOR|SVX_FILE_FORMAT/) emit($0)
}
!/^#|^extern "C"|^}$/ { text = text " " $0 }

END {
    while (start = index(text, "/*")) {
        rest = substr(text, start)
        text = substr(text, 1, start - 1) substr(rest, index(rest, "*/") + 2)
    }
    gsub(/ +/, " ", text)
    while (match(text, /[^;{]*([{][^}]*[}][^;]*)?;/)) {
        statement = body = substr(text, 1, RLENGTH)
        text = substr(text, RLENGTH + 1)
        gsub(/.*[{]|[}].*/, "", body)
        if (statement ~ /^ *enum/) {
            for (left = split(body, constants, ","); left > 0; left--) {
                split(constants[left], sides, "=")
                pin(sides[1] "==" sides[2], sides[1])
            }
        } else if (statement ~ /[{]/) {
            split(statement, words, " ")
            pin_struct(words[3], body)
        } else {
            name = statement
            sub(/\(\*/, " ", name)
            sub(/[();].*/, "", name)
            sub(/.*[ *]/, "", name)
            emit("typedef __typeof__(" name ") *still_" name ";")
            emit(statement " // NOLINT(readability-redundant-declaration)")
        }
    }
}
