// Publishes with Fast DDS what comes on standard input, in the form that cyclone_writer.c describes.
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>

using namespace eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;
using Bytes = std::vector<unsigned char>;

struct Serialised : TopicDataType {
  explicit Serialised(const char *name) {
    setName(name);
    m_typeSize = 1024;
    m_isGetKeyDefined = false;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }
  bool serialize(void *data, rtps::SerializedPayload_t *payload) override {
    auto &bytes = *static_cast<Bytes *>(data);
    std::memcpy(payload->data, bytes.data(), bytes.size());
    payload->length = bytes.size();
    payload->encapsulation = CDR_LE;
    return true;
  }
  std::function<uint32_t()> getSerializedSizeProvider(void *data) override {
    return [data] { return static_cast<Bytes *>(data)->size(); };
  }
  bool deserialize(rtps::SerializedPayload_t *, void *) override { return false; }
  void *createData() override { return new Bytes; }
  void deleteData(void *data) override { delete static_cast<Bytes *>(data); }
  bool getKey(void *, rtps::InstanceHandle_t *, bool) override { return false; }
};

int main(int argc, char **argv) {
  DomainParticipantQos onlyUDP;  // shared memory would reach beyond the network namespace
  onlyUDP.transport().use_builtin_transports = false;
  onlyUDP.transport().user_transports.push_back(std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>());
  auto participant = DomainParticipantFactory::get_instance()->create_participant(std::stoi(argv[argc - 1]), onlyUDP);
  auto publisher = participant->create_publisher(PUBLISHER_QOS_DEFAULT);
  std::map<std::string, DataWriter *> writers;
  char topic[256], type[256];
  int reliable, latched;
  size_t size;
  while (std::scanf("%255s %255s %d %d %zu", topic, type, &reliable, &latched, &size) == 5 && std::getchar() == '\n') {
    auto &writer = writers[topic];
    if (!writer) {
      if (participant->find_type(type).empty()) TypeSupport(new Serialised(type)).register_type(participant);
      DataWriterQos qos;
      qos.reliability().kind = reliable ? RELIABLE_RELIABILITY_QOS : BEST_EFFORT_RELIABILITY_QOS;
      qos.durability().kind = latched ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
      qos.history().depth = latched ? 1 : 10;
      qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
      qos.data_sharing().off();
      writer = publisher->create_datawriter(participant->create_topic(topic, type, TOPIC_QOS_DEFAULT), qos);
    }
    Bytes bytes(size);
    if (std::fread(bytes.data(), 1, size, stdin) != size) return 1;
    writer->write(&bytes);
  }
  std::_Exit(0);
}
