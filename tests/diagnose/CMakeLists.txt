# add_case_tests(<class> <variant> <shards> <choice of cases> [LABELS ...])
function(add_case_tests class variant shards choice)
  foreach(shard RANGE 1 ${shards})
    add_script_test(
      cases
      VARIANT ${variant}.${shard}
      CASES ${class}
      ENVIRONMENT CUWELD_TEST_SHARD=${shard}/${shards} CUWELD_TEST_CHOICE=${choice}
      ${ARGN}
    )
  endforeach()
endfunction()

add_case_tests(Check check 2 one-of-each-kind)
add_script_test(
  cases
  VARIANT fix.sample
  CASES Fix
  ENVIRONMENT CUWELD_TEST_SHARD=1/4 CUWELD_TEST_CHOICE=one-of-each-kind
)
add_case_tests(CheckAfresh check.all 16 all LABELS slow)
add_case_tests(Fix fix.all 16 all LABELS slow)
add_case_tests(Run gpu 16 all LABELS gpu)

add_script_test(conditions CASES Options Defaults Singletons Toolkits)
add_script_test(conditions VARIANT more CASES MoreOptions MoreDefaults MoreToolkits LABELS slow)

add_script_test(explain CASES Pages Logs)
add_script_test(explain VARIANT real CASES RealLogs LABELS slow)
