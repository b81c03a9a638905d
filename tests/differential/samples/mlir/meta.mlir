module attributes {transform.with_named_sequence} {
  transform.named_sequence @look(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["scf.for"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @unroll(%loop: !transform.any_op {transform.consumed}) {
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield
  }
  transform.named_sequence @unroll_all(%root: !transform.any_op {transform.consumed}) {
    %unused = transform.include @look failures(suppress) (%root) : (!transform.any_op) -> !transform.any_op
    %loops = transform.collect_matching @look in %root : (!transform.any_op) -> !transform.any_op
    transform.include @unroll failures(propagate) (%loops) : (!transform.any_op) -> ()
    %rest = transform.foreach_match in %root @look -> @unroll : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

irdl.dialect @units {
  irdl.type @metre {
    %any = irdl.any
    irdl.parameters(scale: %any)
  }
}
irdl.dialect @maps {
  irdl.operation @distance {
    %metre = irdl.base @units::@metre
    irdl.results(length: %metre)
  }
}

// -----

pdl.pattern @drop_barriers : benefit(2) {
  %barrier = pdl.operation "gpu.barrier"
  pdl.rewrite %barrier {
    pdl.erase %barrier
  }
}
pdl_interp.func @is_barrier(%op: !pdl.operation) {
  pdl_interp.check_operation_name of %op is "gpu.barrier" -> ^yes, ^no
^yes:
  pdl_interp.finalize
^no:
  pdl_interp.finalize
}

// -----

func.func @is_satisfiable() {
  smt.solver() : () -> () {
    %p = smt.declare_fun "p" : !smt.bool
    %q = smt.not %p
    smt.assert %q
    smt.yield
  }
  return
}
