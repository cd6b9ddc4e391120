add_python_test(generate)
