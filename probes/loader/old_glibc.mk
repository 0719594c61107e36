# Before glibc 2.34, these functions were not in libc. A probe that asks libc for them stops every
# program there that does not load the two libraries first. So the probe is linked against stubs:
# it then needs both libraries, and takes each function from whichever library has it.

FUNCTIONS_OF_libdl.so.2 := dladdr dladdr1 dlclose dlerror dlinfo dlopen dlsym dlvsym
FUNCTIONS_OF_libpthread.so.0 := pthread_attr_getstack pthread_getattr_np pthread_getspecific \
    pthread_key_create pthread_mutex_timedlock pthread_mutex_trylock pthread_once \
    pthread_setspecific pthread_sigmask

GLIBC_STUBS := $(addprefix $(BUILD)/objects/stubs/,libdl.so.2 libpthread.so.0)

$(GLIBC_STUBS): probes/loader/old_glibc.mk | has-packages
	@mkdir -p $(@D)
	printf 'void %s(void) {}\n' $(FUNCTIONS_OF_$(@F)) | \
	    $(CC) -shared -fPIC -nostdlib -Wl,-soname,$(@F) -x c - -o $@
