#include <orthobatch/orthobatch.h>
#include <string.h>

int main(void) {
  float a = 1;
  float tau = 0;
  orthobatch_handle handle = NULL;
  const int refused =
      orthobatch_create_host(&handle) == ORTHOBATCH_SUCCESS &&
      orthobatch_qr(handle, ORTHOBATCH_FLOAT, 1, 1, 1, &a, 1, 0, &tau, 0, NULL) == ORTHOBATCH_NOT_BUILT;
  return refused && strstr(orthobatch_last_error(), "has cut float") != NULL ? 0 : 1;
}
