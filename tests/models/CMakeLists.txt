# The models do not depend on how Braid is compiled, so a sanitized build leaves them out.
if(BRAID_SANITIZE)
  return()
endif()

# braid_model_test(NAME MODEL EXPECTED MACROS...) adds the test "models/MODEL/NAME". `check` says
# what may be expected.
function(braid_model_test name model expected)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME models/${model}/${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_CURRENT_SOURCE_DIR}/${model}.pml ${expected}
      ${ARGN})
  set_tests_properties(models/${model}/${name} PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})
endfunction()

# Plants the bug that NAME, in capitals and after BUG_, stands for.
function(braid_planted_bug name model expected)
  string(TOUPPER BUG_${name} macro)
  braid_model_test(bug_${name} ${model} ${expected} ${macro} ${ARGN})
endfunction()

braid_model_test(sound deque sound)
braid_planted_bug(pop_reads_top_first deque taken_once)
braid_planted_bug(ring_published_empty deque null_is_truthful)
braid_planted_bug(room_from_bottom deque none_lost)
braid_planted_bug(steal_reads_slot_late deque taken_once)
braid_planted_bug(steal_trusts_stale_slot deque null_is_truthful)

braid_model_test(meeting sleep sound MEETING)
braid_model_test(nested sleep sound NESTED)
braid_model_test(handover sleep sound HANDOVER)
braid_planted_bug(no_second_look sleep deadlock MEETING)
braid_planted_bug(cancel_keeps_wake sleep deadlock MEETING)
braid_planted_bug(idle_raised_late sleep idle_is_counted MEETING)
braid_planted_bug(local_count_kept sleep deadlock NESTED)
braid_planted_bug(join_runs_anything sleep deadlock NESTED)
braid_planted_bug(free_worker_first sleep deadlock HANDOVER)
braid_planted_bug(counted_after_push sleep join_is_complete HANDOVER)

braid_model_test(sound child_map sound)
braid_planted_bug(publish_by_store child_map one_winner)
braid_planted_bug(branch_published_empty child_map one_winner)
braid_planted_bug(loser_takes_rival child_map one_winner)
braid_planted_bug(split_one_level child_map stays_found)

braid_model_test(sound uniquer sound)
braid_planted_bug(claim_by_store uniquer constructed_once)
braid_planted_bug(no_freezing uniquer constructed_once)
braid_planted_bug(skips_unfinished uniquer constructed_once)
braid_planted_bug(published_unfinished uniquer right_instance)
braid_planted_bug(growth_awaits_values uniquer deadlock)
braid_planted_bug(copy_keeps_mark uniquer deadlock)
braid_planted_bug(awaits_itself uniquer deadlock)

# A search that runs into either limit must not pass for a complete one.
foreach(limit MAX_DEPTH=10 MAX_MEMORY=1)
  string(REGEX REPLACE "=.*" "" name ${limit})
  string(TOLOWER ${name} name)
  braid_model_test(over_${name} child_map incomplete)
  set_property(TEST models/child_map/over_${name} APPEND PROPERTY ENVIRONMENT ${limit})
endforeach()
