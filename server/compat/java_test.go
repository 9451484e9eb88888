//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const javaProject = testdata + "/clients/java"

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestClientsInJava(t *testing.T) {
	classpath := javaProject + "/target/classes" + string(filepath.ListSeparator) + readText(t, javaProject+"/target/classpath")
	for _, client := range []string{"Jedis", "Lettuce", "Spring", "Redisson", "RoaringBitmap"} {
		t.Run(client, func(t *testing.T) {
			runClient(t, tool(t, "JAVA"), "-XX:TieredStopAtLevel=1", // starts sooner
				"--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow", // or the JVM warns of the libraries
				"-cp", classpath, "clients.Main", client)
		})
	}
}

func TestClientsInJavaRunTheGuidesExamples(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	examples := regexp.MustCompile("(?s)```java\\s(.*?)```").FindAllStringSubmatch(readText(t, "../../docs/checkin.md"), -1)
	sources := []string{"WithJedis.java", "WithSpring.java"}
	if len(examples) != len(sources) {
		t.Fatalf("the guide has %d examples in Java, want %d", len(examples), len(sources))
	}
	for i, source := range sources {
		if example := examples[i][1]; !strings.Contains(words(readText(t, javaProject+"/src/clients/"+source)), words(example)) {
			t.Errorf("%s lacks the guide's example:\n%s", source, example)
		}
	}
}
