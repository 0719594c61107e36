/* Works out who holds the nodes of the places that climb. The ledger asks for a survey each time a
 * climb is four times as long as any before it, so the moments depend on counts alone. */
#ifndef GB_PYTORCH_SURVEY_H
#define GB_PYTORCH_SURVEY_H

/* Needs the GIL, and takes the ledger's lock. */
void survey_graph(void);

#endif
