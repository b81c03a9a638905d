// Removing the dead block makes the address invalid.
// PIPELINE: cse,convert-scf-to-cf
llvm.func @has_labels() {
  llvm.br ^live
^live:
  llvm.blocktag <id = 3>
  llvm.return
^dead:
  llvm.blocktag <id = 4>
  llvm.return
}
llvm.func @live_label() -> !llvm.ptr {
  %label = llvm.blockaddress <function = @has_labels, tag = <id = 3>> : !llvm.ptr
  llvm.return %label : !llvm.ptr
}
llvm.func @dead_label() -> !llvm.ptr {
  %label = llvm.blockaddress <function = @has_labels, tag = <id = 4>> : !llvm.ptr
  llvm.return %label : !llvm.ptr
}

// -----

llvm.comdat @groups {
  llvm.comdat_selector @once any
}
llvm.mlir.global linkonce_odr @flag(0 : i32) comdat(@groups::@once) : i32
llvm.func linkonce_odr @set_up() comdat(@groups::@once) {
  llvm.return
}
llvm.mlir.global_ctors ctors = [@set_up], priorities = [1 : i32], data = [#llvm.zero]
llvm.func internal @pick() -> !llvm.ptr {
  %chosen = llvm.mlir.addressof @set_up : !llvm.ptr
  llvm.return %chosen : !llvm.ptr
}
llvm.mlir.alias external @pick_too : !llvm.func<ptr ()> {
  %pick = llvm.mlir.addressof @pick : !llvm.ptr
  llvm.return %pick : !llvm.ptr
}
llvm.mlir.ifunc external @picked : !llvm.func<void ()>, !llvm.ptr @pick_too
llvm.func @use_them() -> !llvm.ptr {
  llvm.call @picked() : () -> ()
  %near = llvm.dso_local_equivalent @pick_too : !llvm.ptr
  %alias = llvm.mlir.addressof @pick_too : !llvm.ptr
  llvm.store %near, %alias : !llvm.ptr, !llvm.ptr
  llvm.return %alias : !llvm.ptr
}

// -----

// PIPELINE: convert-func-to-llvm
func.func private @takes_tree(!llvm.struct<"tree", (struct<"leaf", (struct<"tree">)>, index)>)
func.func private @takes_leaf(!llvm.struct<"leaf", (struct<"tree", (struct<"leaf">, index)>)>)
