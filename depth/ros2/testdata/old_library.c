// Stands in for a Cyclone DDS whose layout is not known.
int dds_create_participant(void) { return -1; }
