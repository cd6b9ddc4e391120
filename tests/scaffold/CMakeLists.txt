add_python_test(new)
