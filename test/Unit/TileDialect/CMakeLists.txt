# The reference page is generated from TileOps.td. When this test fails, copy the
# second file over the first.
add_test(NAME TileDialectDocsAreCurrent COMMAND diff -u
         ${PROJECT_SOURCE_DIR}/docs/tile-dialect.md
         ${PROJECT_BINARY_DIR}/generated/dialects/Tile/tile-dialect.md)
