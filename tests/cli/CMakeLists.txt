add_python_test(usage)
