<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:html="http://www.w3.org/TR/REC-html40">
 <Styles>
  <Style ss:ID="Default"><Font ss:FontName="Calibri" ss:Size="11"/></Style>
  <Style ss:ID="raised"><Font ss:VerticalAlign="Superscript"/></Style>
  <Style ss:ID="tick"><Font ss:FontName="Wingdings"/></Style>
  <Style ss:ID="cross"><Font ss:FontName="Wingdings 2"/></Style>
  <Style ss:ID="struck"><Font ss:StrikeThrough="1"/></Style>
  <Style ss:ID="white"><Font ss:Color="#FFFFFF"/></Style>
  <Style ss:ID="heading" ss:Parent="white"><Interior ss:Color="#000080" ss:Pattern="Solid"/></Style>
  <Style ss:ID="navy" ss:Parent="heading"><Font ss:Color="#000080"/></Style>
  <Style ss:ID="loss"><NumberFormat ss:Format="#,##0;[Red]#,##0"/></Style>
  <Style ss:ID="pale"><NumberFormat ss:Format="0;[White]-0"/></Style>
  <Style ss:ID="dollars"><NumberFormat ss:Format="&quot;USD &quot;#,##0"/></Style>
  <Style ss:ID="euros"><NumberFormat ss:Format="&quot;EUR &quot;#,##0"/></Style>
 </Styles>
 <Names>
  <NamedRange ss:Name="Currency" ss:RefersTo="=Inputs!R1C2"/>
  <NamedRange ss:Name="Walk_away_price" ss:RefersTo="=41000000"/>
 </Names>
 <Worksheet ss:Name="Debtors">
  <Names><NamedRange ss:Name="Print_Area" ss:RefersTo="=Debtors!R1C1:R20C3"/></Names>
  <Table>
   <Row>
    <Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40"><Font>Net debt 1,771,600</Font><Sup>1</Sup></ss:Data></Cell>
    <Cell ss:StyleID="raised"><Data ss:Type="Number">2</Data></Cell>
    <Cell ss:StyleID="raised"><Data ss:Type="Number">1500</Data></Cell>
   </Row>
   <Row>
    <Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40">Leverage <Font html:Face="Symbol">£</Font> 3.5</ss:Data></Cell>
    <Cell ss:StyleID="tick"><Data ss:Type="String">ü</Data></Cell>
    <Cell ss:StyleID="cross"><Data ss:Type="String">O</Data></Cell>
   </Row>
   <Row>
    <Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40">Fee is <S>not </S>due<Font html:Color="#FFFFFF"> unless waived</Font></ss:Data></Cell>
    <Cell ss:StyleID="struck"><Data ss:Type="String">Lost contract</Data></Cell>
    <Cell ss:StyleID="struck"><Data ss:Type="Number">800</Data></Cell>
   </Row>
   <Row>
    <Cell ss:StyleID="heading"><Data ss:Type="String">Heading</Data></Cell>
    <Cell ss:StyleID="white"><Data ss:Type="String">Side letter</Data></Cell>
    <Cell ss:StyleID="navy"><Data ss:Type="Number">950</Data></Cell>
   </Row>
   <Row>
    <Cell><Data ss:Type="String">Result</Data></Cell>
    <Cell ss:StyleID="loss"><Data ss:Type="Number">-1475950</Data></Cell>
    <Cell ss:StyleID="pale"><Data ss:Type="Number">-70</Data></Cell>
   </Row>
   <Row>
    <Cell><Data ss:Type="String">Price</Data></Cell>
    <Cell ss:StyleID="dollars"><Data ss:Type="Number">5200</Data></Cell>
    <Cell ss:StyleID="euros"><Data ss:Type="Number">6100</Data></Cell>
   </Row>
   <Row>
    <Cell><Data ss:Type="String">Leeds</Data></Cell>
    <Cell ss:StyleID="white"><Data ss:Type="Number">10</Data></Cell>
    <Cell><Data ss:Type="String">open</Data></Cell>
   </Row>
   <Row>
    <Cell><Data ss:Type="String">Leeds</Data></Cell>
    <Cell ss:StyleID="white"><Data ss:Type="Number">200</Data></Cell>
    <Cell><Data ss:Type="String">closed</Data></Cell>
   </Row>
   <Row>
    <Cell><Data ss:Type="String">York</Data></Cell>
    <Cell ss:StyleID="white"><Data ss:Type="Number">30</Data></Cell>
    <Cell><Data ss:Type="String">open</Data></Cell>
   </Row>
   <Row>
    <Cell ss:HRef="https://files.example/side-letter-7"><Data ss:Type="String">Terms</Data></Cell>
    <Cell ss:Formula="=HYPERLINK(&quot;https://files.example/lease&quot;,&quot;Lease&quot;)"><Data ss:Type="String">Lease</Data></Cell>
    <Cell ss:HRef="#Inputs!A1"><Data ss:Type="String">Inputs</Data></Cell>
   </Row>
  </Table>
  <ConditionalFormatting xmlns="urn:schemas-microsoft-com:office:excel">
   <Range>R7C1:R9C1</Range><Condition><Value1>RC=R[-1]C</Value1><Format Style="color:white"/></Condition>
  </ConditionalFormatting>
  <ConditionalFormatting xmlns="urn:schemas-microsoft-com:office:excel">
   <Range>R7C2:R9C2</Range><Condition><Qualifier>Less</Qualifier><Value1>100</Value1><Format Style="background:red"/></Condition>
  </ConditionalFormatting>
  <ConditionalFormatting xmlns="urn:schemas-microsoft-com:office:excel">
   <Range>R7C3:R9C3</Range><Condition><Value1>RC3="closed"</Value1><Format Style="text-line-through:single"/></Condition>
  </ConditionalFormatting>
 </Worksheet>
 <Worksheet ss:Name="Inputs">
  <Table>
   <Row>
    <Cell><Data ss:Type="String">Currency</Data></Cell>
    <Cell><Data ss:Type="String">USD</Data></Cell>
   </Row>
  </Table>
 </Worksheet>
</Workbook>
