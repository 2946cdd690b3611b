/* A plugin's callback, whose op multiplies by FACTOR. */

void registerProbe(void *registry, float factor);

__attribute__((visibility("default"))) void callback(void *registry) {
  registerProbe(registry, FACTOR);
}
