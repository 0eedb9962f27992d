// Package cyclone reads serialised messages of any type through Cyclone DDS, which it loads at run time.
package cyclone

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/depthwatch/depthwatch/depth/internal/dynlib"
)

// knownVersions are those whose structures below have been checked against their headers.
var knownVersions = [...]string{"0.9.", "0.10.", "11.0."}

type (
	entity  int32   // negative for an error
	pointer uintptr // to the library's memory
)

// topicDescriptor is dds_topic_descriptor_t.
type topicDescriptor struct {
	size, align uint32
	_           [2]uint32 // no flags, and no keys
	typeName    *byte
	_           pointer // the keys
	opCount     uint32
	ops         *uint32
	meta        *byte
	_           [5]uint64 // type information, which no flag asks for
}

// sampleInfo is dds_sample_info_t.
type sampleInfo struct {
	_                     [2]int32 // the states of the sample and the view
	instanceState         int32
	valid                 bool
	written               int64 // nanoseconds since 1970
	instance, publication uint64
	_                     [5]uint32
}

// endpoint is dds_builtintopic_endpoint_t.
type endpoint struct {
	_               [2][16]byte // its own key and its participant's
	_               uint64
	topic, typeName *byte
	qos             pointer
}

// Values of the C constants.
const (
	builtinParticipants entity = 0x7fff0001
	builtinPublications entity = 0x7fff0003

	anyState       = 127
	alive          = 16
	reliable       = 1
	transientLocal = 1
	keepLast       = 0
)

// Library is the part of libddsc's C interface that reading needs.
type Library struct {
	Path, Version string

	createDomain      func(id uint32, config string) entity
	createParticipant func(domain uint32, qos, listener pointer) entity
	createTopic       func(participant entity, descriptor *topicDescriptor, name string, qos, listener pointer) entity
	createReader      func(participant, topic entity, qos, listener pointer) entity
	createCondition   func(reader entity, states uint32) entity
	createWaitset     func(participant entity) entity
	attach            func(waitset, condition entity, tag uintptr) entity
	wait              func(waitset entity, tags pointer, count uintptr, nanoseconds int64) int32
	remove            func(entity) int32
	errorText         func(entity) string

	createQoS      func() pointer
	deleteQoS      func(pointer)
	setReliability func(qos pointer, kind int32, blocking int64)
	setDurability  func(qos pointer, kind int32)
	setHistory     func(qos pointer, kind, depth int32)
	getReliability func(qos pointer, kind *int32, blocking *int64) bool
	getDurability  func(qos pointer, kind *int32) bool

	take           func(reader entity, sample **endpoint, info *sampleInfo, size uintptr, most uint32) int32
	returnLoan     func(reader entity, sample **endpoint, count int32) int32
	takeSerialised func(reader entity, sample *pointer, most uint32, info *sampleInfo, states uint32) int32
	sampleSize     func(sample pointer) uint32
	copySample     func(sample pointer, offset, size uintptr, into *byte)
	releaseSample  func(sample pointer)
}

func (l *Library) functions() map[string]any {
	return map[string]any{
		"dds_create_domain":        &l.createDomain,
		"dds_create_participant":   &l.createParticipant,
		"dds_create_topic":         &l.createTopic,
		"dds_create_reader":        &l.createReader,
		"dds_create_readcondition": &l.createCondition,
		"dds_create_waitset":       &l.createWaitset,
		"dds_waitset_attach":       &l.attach,
		"dds_waitset_wait":         &l.wait,
		"dds_delete":               &l.remove,
		"dds_strretcode":           &l.errorText,

		"dds_create_qos":       &l.createQoS,
		"dds_delete_qos":       &l.deleteQoS,
		"dds_qset_reliability": &l.setReliability,
		"dds_qset_durability":  &l.setDurability,
		"dds_qset_history":     &l.setHistory,
		"dds_qget_reliability": &l.getReliability,
		"dds_qget_durability":  &l.getDurability,

		"dds_take":            &l.take,
		"dds_return_loan":     &l.returnLoan,
		"dds_takecdr":         &l.takeSerialised,
		"ddsi_serdata_size":   &l.sampleSize,
		"ddsi_serdata_to_ser": &l.copySample,
		"ddsi_serdata_unref":  &l.releaseSample,
	}
}

// Load opens the library at path, or else the first of a known version that is found. It is never unloaded.
func Load(path string) (*Library, error) {
	paths := []string{path}
	if path == "" {
		paths = dynlib.Paths("/", "libddsc")
	}
	var cause error
	for _, path := range paths {
		l := new(Library)
		if cause = l.open(path); cause == nil {
			return l, nil
		}
	}
	return nil, cause
}

func (l *Library) open(path string) error {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	if l.Path, err = fileOf(handle); err != nil {
		return fmt.Errorf("%s is not Cyclone DDS", path)
	}
	// The library has no call that gives its version, but its file is named after it.
	l.Version = strings.TrimFunc(filepath.Base(l.Path), func(r rune) bool { return r < '0' || r > '9' })
	if !slices.ContainsFunc(knownVersions[:], func(known string) bool { return strings.HasPrefix(l.Version, known) }) {
		return fmt.Errorf("by its name, %s is not of version 0.9, 0.10 or 11.0, whose layout is known", l.Path)
	}
	for name, function := range l.functions() {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			return fmt.Errorf("%s has no %s", l.Path, name)
		}
		purego.RegisterFunc(function, address)
	}
	return nil
}

// fileOf returns the real file of an open library.
func fileOf(handle uintptr) (string, error) {
	symbol, err := purego.Dlsym(handle, "dds_create_participant")
	if err != nil {
		return "", err
	}
	var (
		info struct { // Dl_info
			file *byte
			_    [3]pointer
		}
		dladdr func(address uintptr, info **byte) int32
	)
	purego.RegisterLibFunc(&dladdr, purego.RTLD_DEFAULT, "dladdr")
	dladdr(symbol, &info.file)
	return filepath.EvalSymlinks(unix.BytePtrToString(info.file))
}
