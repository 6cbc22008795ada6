. "$(dirname "$0")/../hardware/declarations.bash"

theirs=$llvm/../include/offload/OffloadAPI.h ours=$FERRY_BUILD/include/offload/OffloadAPI.h
[[ -f $theirs ]] || skip "liboffload-22-dev is not installed"
same_facts "$theirs" "$ours" 400

# C refuses a second declaration of another type.
declarations() { "$llvm/clang" -E -P -xc -include stdbool.h -include "$1" /dev/null | tr '\n;' ' \n' | grep -E "$2"; }
functions='^ *ol_result_t +ol[A-Z]'
{
  echo "#include \"$ours\""
  declarations "$theirs" "$functions|^ *typedef [^{]*(\(|_handle_t|_flags_t|ol_result_t)" | sed 's/$/;/'
} >again.c
"$llvm/clang" -fsyntax-only again.c

macros() { "$llvm/clang" -E -dM -xc -include stdbool.h -include "$1" /dev/null | grep ' OL_' | sort; }
diff <(macros "$theirs") <(macros "$ours")

names() { declarations "$1" "$functions" | grep -oE '\bol[A-Z][A-Za-z]+' | sort; }
exports() { "$llvm/llvm-nm" -Dj --defined-only "$1" | grep '^ol' | sort; }
same "$(names "$ours" | wc -l)" 70
diff <(names "$theirs") <(names "$ours")
diff <(exports "$llvm/../lib/libLLVMOffload.so") <(exports "$FERRY_BUILD/lib/libferry.so")

echo '#include <ferry.h>' | "$llvm/clang" -xc++ -Wall -Wextra -Werror -fsyntax-only -I"$FERRY_BUILD/include" -
