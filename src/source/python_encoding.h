/* Decodes a Python file as the interpreter does (PEP 263). */
#ifndef SRC_SOURCE_PYTHON_ENCODING_H
#define SRC_SOURCE_PYTHON_ENCODING_H

/* Takes `bytes` over, and returns them in UTF-8, with LF for a CR that ends a line alone. They stay
 * in their own encoding if iconv does not know it, or if they are not valid in it. */
char *python_decode(char *bytes);

#endif
