add_script_test(input)
add_script_test(recording)
add_script_test(sandbox)
