import java.io.File;
import java.util.List;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.io.RDFParserMetaData;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.profiles.*;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * Does what Protégé does, with its parser: opens a file through the catalog beside it, adds a
 * subclass of rg:Course with one member, and saves copies. Prints each fault on a line.
 *
 * <p>Arguments: the folder, the file in it, and the folder for the copies.
 */
public class RoundTrip {
    static final String RG = "https://w3id.org/rageear/ontology#";

    public static void main(String[] args) throws Exception {
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        NodeList entries = javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder()
            .parse(new File(args[0], "catalog-v001.xml")).getElementsByTagName("uri");
        manager.getIRIMappers().set(List.of((OWLOntologyIRIMapper) iri -> {
            for (int i = 0; i < entries.getLength(); i++) {
                Element entry = (Element) entries.item(i);
                if (entry.getAttribute("name").equals(iri.toString())) {
                    return IRI.create(new File(args[0], entry.getAttribute("uri")));
                }
            }
            throw new IllegalStateException("Not in the catalog, so it would be fetched: " + iri);
        }));
        OWLOntology extension = manager.loadOntologyFromOntologyDocument(new File(args[0], args[1]));
        OWLOntology core = manager.getOntology(IRI.create("https://w3id.org/rageear/ontology"));
        for (OWLOntology ontology : List.of(core, extension)) {
            ((RDFParserMetaData) ontology.getFormat().getOntologyLoaderMetaData().get())
                .getUnparsedTriples().forEach(triple -> System.out.println("unparsed: " + triple));
            for (OWLProfile profile : List.of(new OWL2DLProfile(), new OWL2RLProfile())) {
                profile.checkOntology(ontology).getViolations()
                    .forEach(fault -> System.out.println(profile.getName() + ": " + fault));
            }
        }

        OWLDataFactory owl = manager.getOWLDataFactory();
        OWLClass seminar = owl.getOWLClass("http://example.org/Seminar");
        OWLNamedIndividual member = owl.getOWLNamedIndividual("http://example.org/bees");
        extension.add(
            owl.getOWLDeclarationAxiom(seminar),
            owl.getOWLSubClassOfAxiom(seminar, owl.getOWLClass(RG + "Course")),
            owl.getOWLClassAssertionAxiom(seminar, member),
            owl.getOWLDataPropertyAssertionAxiom(owl.getOWLDataProperty(RG + "code"), member, "BEE1"),
            owl.getOWLAnnotationAssertionAxiom(member.getIRI(), owl.getRDFSLabel("Keeping honey bees")));

        for (OWLDocumentFormat format : List.of(new RDFXMLDocumentFormat(), new TurtleDocumentFormat(),
                new OWLXMLDocumentFormat(), new FunctionalSyntaxDocumentFormat(),
                new ManchesterSyntaxDocumentFormat())) {
            String name = format.getClass().getSimpleName().replace("DocumentFormat", "") + ".owl";
            extension.saveOntology(format, IRI.create(new File(args[2], "extension-" + name)));
            core.saveOntology(format, IRI.create(new File(args[2], "core-" + name)));
        }
    }
}
