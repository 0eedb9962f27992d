// Publishes with Cyclone DDS what comes on standard input: a line "TOPIC TYPE RELIABLE LATCHED SIZE",
// then a serialised message of that size. The library reads each as its type in ros.idl, and writes it anew.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dds/dds.h>
#include <dds/ddsi/ddsi_cdrstream.h>

#include "ros.h"

static const dds_topic_descriptor_t *types[] = {
    &std_msgs_msg_dds__String__desc,       &geometry_msgs_msg_dds__PoseWithCovarianceStamped__desc,
    &tf2_msgs_msg_dds__TFMessage__desc,    &nav_msgs_msg_dds__Odometry__desc,
    &sensor_msgs_msg_dds__Image__desc,     &sensor_msgs_msg_dds__CameraInfo__desc,
    &sensor_msgs_msg_dds__LaserScan__desc, &sensor_msgs_msg_dds__PointCloud2__desc,
};

static struct {
  char topic[256];
  dds_entity_t writer;
} writers[32];

static dds_entity_t writer_of(dds_entity_t participant, const char *topic, const dds_topic_descriptor_t *type, int reliable, int latched) {
  size_t i = 0;
  while (writers[i].writer && strcmp(writers[i].topic, topic)) i++;
  if (writers[i].writer) return writers[i].writer;
  dds_qos_t *qos = dds_create_qos();
  dds_qset_reliability(qos, reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, DDS_INFINITY);
  dds_qset_durability(qos, latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, latched ? 1 : 10);
  strcpy(writers[i].topic, topic);
  return writers[i].writer = dds_create_writer(participant, dds_create_topic(participant, type, topic, NULL, NULL), qos, NULL);
}

int main(int argc, char **argv) {
  dds_entity_t participant = dds_create_participant(atoi(argv[argc - 1]), NULL, NULL);
  char topic[256], type[256];
  int reliable, latched;
  size_t size;
  while (scanf("%255s %255s %d %d %zu", topic, type, &reliable, &latched, &size) == 5 && getchar() == '\n') {
    size_t t = 0;
    while (strcmp(types[t]->m_typename, type)) t++;
    unsigned char *bytes = malloc(size);
    if (fread(bytes, 1, size, stdin) != size) return 1;
    void *sample = calloc(1, types[t]->m_size);
    dds_istream_t stream = {.m_buffer = bytes + 4, .m_size = size - 4, .m_xcdr_version = 1};
    dds_stream_read(&stream, sample, types[t]->m_ops);
    if (stream.m_index != size - 4) return fprintf(stderr, "not a %s\n", type);
    dds_write(writer_of(participant, topic, types[t], reliable, latched), sample);
    dds_sample_free(sample, types[t], DDS_FREE_ALL);
    free(bytes);
  }
  return 0;
}
