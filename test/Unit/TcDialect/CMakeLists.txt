# The reference page is generated from the .td files. When this test fails, copy
# the second file over the first.
add_test(NAME TcDialectDocsAreCurrent COMMAND diff -u
         ${PROJECT_SOURCE_DIR}/docs/tc-dialect.md
         ${PROJECT_BINARY_DIR}/generated/dialects/Tc/tc-dialect.md)
